// The slow paths of profiled calls: all that is not a plain call of a function that the thread knows.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

// What a profiled nexus_call holds.
struct __attribute__((may_alias)) ProfiledCall {
  static constexpr uint64_t kIgnored = 0;   // recursive, or Nexus is off
  static constexpr uint64_t kUnlisted = 1;  // counted and timed, but there was no room for its scope
  static constexpr uint64_t kSuspended = 2;

  uint64_t start;  // while suspended: the time so far
  uint64_t owner;  // the address of the Thread that lists it, or one of the above
  uint64_t id;     // the count at its first start; set on the slow path
};
static_assert(sizeof(ProfiledCall) == sizeof(nexus_call));

// Adds a scope above `outer`, the top one, which opens when its `call` is set. In this order, a signal handler
// that interrupts finds the entry either unused or whole.
inline Scope& push_scope(Thread& thread, Scope* outer, uint32_t function, uint64_t frame) {
  Scope& scope = outer[1];
  scope.frame = frame;
  sys::signal_fence();
  thread.top = &scope;
  sys::signal_fence();
  // Again, since a handler's own call may have used the entry until now.
  scope.frame = frame;
  scope.return_address = StackReader::word(frame + 8);
  scope.function = function;
  return scope;
}

void enter_new_site(nexus_site* site, ProfiledCall* call, uint64_t frame);
void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame);
void exit_slowly(nexus_site* site, ProfiledCall* call);
// The exit of the top scope, whose duration may be one of the longest.
void exit_long_call(uint64_t duration);

}  // namespace nexus::probe
