// The slow paths of profiled calls: all that is not a plain call of a function that the thread knows.
#pragma once

#include <nexus/inline.h>

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

// What a profiled nexus_call holds.
struct __attribute__((may_alias)) ProfiledCall {
  static constexpr uint64_t kIgnored = 0;    // recursive, or Nexus is off
  static constexpr uint64_t kUnlisted = 1;   // counted and timed, but there was no room for its scope
  static constexpr uint64_t kSuspended = 2;  // at co_yield
  static constexpr uint64_t kEnded = NEXUS_CALL_ENDED;
  static constexpr uint64_t kAwaiting = 4;
  static constexpr uint64_t kDeferred = 5;  // before its body

  uint64_t start;  // moved on by the time spent at co_yield; while there, and once ended: the duration
  uint64_t owner;  // the address of the Thread that lists it, or one of the above
  uint64_t id;     // the count at its first start; set on the slow path

  [[nodiscard]] bool is_suspended() const {
    return owner == kSuspended || owner == kAwaiting || owner == kDeferred;
  }
  [[nodiscard]] bool is_running() const { return owner != kIgnored && !is_suspended(); }
};
static_assert(sizeof(ProfiledCall) == sizeof(nexus_call));

void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame);
void exit_slowly(nexus_site* site, ProfiledCall* call);
// Ends a call whose scope the fast path has closed, but whose duration it could not record: it is long, or the list is full.
void finish_exit(uint64_t duration);

}  // namespace nexus::probe
