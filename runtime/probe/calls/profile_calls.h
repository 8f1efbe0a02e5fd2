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

  // While the call is suspended, `owner` also has its labels, and the generation whose shared memory holds those.
  void suspend(uint64_t how, wire::LabelsHandle labels) {
    owner = how | (generation_bits() << 8) | (uint64_t{labels} << 32);
  }
  [[nodiscard]] uint64_t suspension() const { return owner & 0xff; }
  [[nodiscard]] wire::LabelsHandle suspended_labels() const {
    return (owner >> 8 & 0xff'ffff) == generation_bits() ? static_cast<wire::LabelsHandle>(owner >> 32) : 0;
  }
  [[nodiscard]] static uint64_t generation_bits() { return program.generation & 0xff'ffff; }

  // The address of a Thread is a multiple of 8.
  [[nodiscard]] bool is_suspended() const {
    return suspension() == kSuspended || suspension() == kAwaiting || suspension() == kDeferred;
  }
  [[nodiscard]] bool is_running() const { return owner != kIgnored && !is_suspended(); }
};
static_assert(sizeof(ProfiledCall) == sizeof(nexus_call));

void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame);
void exit_slowly(nexus_site* site, ProfiledCall* call);
// Ends a call whose scope the fast path has closed, but whose duration it could not record: it is long, or the list is full.
void finish_exit(uint64_t duration);

}  // namespace nexus::probe
