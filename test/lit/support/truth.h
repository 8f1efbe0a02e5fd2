// Work of a known size, and the clocks with which a test program measures the truth about itself.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s does not hold\n", __LINE__, #condition), _exit(90)))

// A function that has a frame of its own, and keeps it while it calls others.
#ifdef __clang__
#define OWN_FRAME [[gnu::noinline, clang::disable_tail_calls]]
#else
#define OWN_FRAME [[gnu::noipa, gnu::optimize("no-optimize-sibling-calls")]]
#endif

inline double clock_ms(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (static_cast<double>(time.tv_sec) * 1e3) + (static_cast<double>(time.tv_nsec) / 1e6);
}
inline double thread_ms() { return clock_ms(CLOCK_THREAD_CPUTIME_ID); }
inline double process_ms() { return clock_ms(CLOCK_PROCESS_CPUTIME_ID); }
inline double wall_ms() { return clock_ms(CLOCK_MONOTONIC); }

[[gnu::always_inline]] inline void spin(long rounds) {
  for (long i = 0; i < rounds; ++i) asm volatile("");
}

// Repeats `step` for that much of the thread's CPU time, and returns how much it took in the end.
template <class Step>
[[gnu::always_inline]] inline double repeat_for(double ms, Step step) {
  const double start = thread_ms();
  while (thread_ms() - start < ms) step();
  return thread_ms() - start;
}

// The same in user code of the calling function. It reads the clock seldom: each reading lets a busy scheduler
// switch threads between two ticks, which no ordinary program does thousands of times a second.
[[gnu::always_inline]] inline double burn(double ms) {
  const double start = thread_ms();
  double spent = 0;
  double rounds = 0;
  while (spent < ms) {
    // Short of what is left, since the loop's speed varies severalfold on a shared core.
    const double step_ms = (ms - spent) / 4 < 6 ? (ms - spent) / 4 : 6;
    const double more = rounds == 0 ? 100'000 : 10'000 + (rounds / spent * step_ms);
    spin(static_cast<long>(more));
    rounds += more;
    spent = thread_ms() - start;
  }
  return spent;
}

// A line for judge.py, which reads them from the file `truth`.
inline void tell(const char* name, double value) {
  printf("%s=%f\n", name, value);
  fflush(stdout);
}
