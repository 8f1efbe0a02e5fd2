// The slow paths of profiled calls: all that is not a plain call of a function that the thread knows.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "probe/signal_safe/thread.h"

namespace nexus::probe {

// What a profiled nexus_call holds.
struct __attribute__((may_alias)) ProfiledCall {
  static constexpr uint64_t kIgnored = 0;   // recursive, or Nexus is off
  static constexpr uint64_t kUnlisted = 1;  // counted and timed, but there was no room for its scope
  static constexpr uint64_t kSuspended = 2;

  uint64_t start;  // while suspended: the time so far
  uint64_t owner;  // the address of the Thread that lists it, or one of the above
  uint64_t id;     // set when it is first suspended
};
static_assert(sizeof(ProfiledCall) == sizeof(nexus_call));

// For a scope that the caller has reserved, by moving Thread::top to it.
inline void fill_scope(Scope& scope, uint32_t function, uint64_t frame) {
  scope.frame = frame;
  scope.return_address = StackReader::word(frame + 8);
  scope.function = function;
}

void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame);
void exit_slowly(nexus_site* site, ProfiledCall* call);
// The exit of the top scope, whose duration may be one of the longest.
void exit_notably(uint64_t duration);

}  // namespace nexus::probe
