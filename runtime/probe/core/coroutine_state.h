// What a thread keeps for the coroutines that run on it; see the folder probe/coroutines.
#pragma once

#include <cstddef>
#include <cstdint>

#include "probe/core/pool.h"
#include "wire/coroutine.h"

namespace nexus::probe {

struct Coroutine;

// A co_await that has lately suspended a coroutine on this thread. Another thread may since have resumed that.
struct RecentAwait {
  Coroutine* coroutine;
  uint64_t epoch;      // the coroutine's, at that time
  uint64_t host;       // likewise
  Coroutine* running;  // the thread's innermost coroutine just afterwards
  uint64_t depth;      // how many calls of await_suspend were open, with its own
};

struct CoroutineState {
  static constexpr size_t kAwaiterWords = 4;
  static constexpr size_t kRecentAwaits = 8;

  // These serve one thread after another.
  Pool coroutines, calls, call_entries, waits;
  uint64_t stretches;  // so far

  wire::RunningCoroutine shown;
  Coroutine* running;  // the innermost
  // From the first of these counts to the second, the thread has slept only inside profiled coroutines.
  uint64_t busy_since;
  uint64_t busy_until;
  uint64_t sleeps;          // its voluntary switches, as last read
  uint64_t shortest_pause;  // in counts; 0 until the thread has run such a call

  uint64_t depth;                   // how many calls of await_suspend are open
  RecentAwait open[kRecentAwaits];  // the innermost of them, by their depth
  // The latest co_await, and the words in its awaiter that may be handles. They serve until a coroutine resumes.
  const RecentAwait* latest;
  size_t word_count;
  uint64_t words[2 * kAwaiterWords];

  void forget_thread() {
    running = nullptr;
    shown.return_address = busy_until = shortest_pause = depth = word_count = 0;
  }
};

}  // namespace nexus::probe
