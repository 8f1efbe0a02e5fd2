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
  static constexpr uint64_t kSuspended = 2;  // by nexus_profile_suspend
  static constexpr uint64_t kEnded = NEXUS_CALL_ENDED;

  uint64_t start;  // while it is suspended, and once it has ended: the duration
  uint64_t owner;  // the address of the Thread that lists it, or one of the above
  uint64_t id;     // the count at its start; set on the slow path
};
static_assert(sizeof(ProfiledCall) == sizeof(nexus_call));

void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame);
void exit_slowly(nexus_site* site, ProfiledCall* call);
// Ends a call whose scope the fast path has closed, but whose duration it could not record: it is long, or the list is full.
void finish_exit(uint64_t duration);

// The running stretches of coroutines share these steps with calls. `caller` is where the program has called the runtime.

// The calling thread's tally for the site or the function, or null if those calls are not recorded.
wire::Tally* tally_for(nexus_site* site);
wire::Tally* set_up_tally(const Function& function);
inline wire::Tally* tally_for(const Function& function) {
  wire::Tally* tally = current_thread->tallies.find(function.index);
  const bool is_ready =
      tally != nullptr && (tally->slow_path_flags.load(std::memory_order_relaxed) & wire::kNeedsSetUp) == 0;
  return is_ready ? tally : set_up_tally(function);
}
// Does what the tally's flags ask for before a scope opens.
void report_start(Thread& thread, wire::Tally& tally, uint32_t function, const wire::Registers& caller);
// Tells the collector that the thread's top call has ended at the count `end`, where that says more than samples can:
// after a thread's first call, and after a long wall-clock call in which it may have waited.
void send_end(Thread& thread, wire::Tally& tally, bool is_first, bool is_long, uint64_t end,
              const wire::Registers& caller);
[[gnu::always_inline]] inline void report_end(Thread& thread, wire::Tally& tally, const Function& function,
                                              uint64_t call, uint64_t end, const wire::Registers& caller) {
  const bool is_first = call == thread.cpu.first_call;
  const bool is_long = function.long_call != 0 && since(thread.top->start, end) >= function.long_call;
  if (thread.cpu.armed && (is_first || is_long))
    send_end(thread, tally, is_first, is_long, function.info.timed != 0 ? end : read_count(), caller);
}
// Without its record, a slow call would be missing from a trace that keeps only slow calls.
void await_room_for_record(const Thread& thread);
// A file's first call that ends outside every other waits until the file is there. A suspended call would be held up
// as well, and the file then comes with the next flush.
void await_first_write(const Thread& thread, const Function& function);

}  // namespace nexus::probe
