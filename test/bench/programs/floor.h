// What every per-call figure is held against: reading the CPU's counter twice, and a call that does nothing.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>

inline uint64_t read_counter() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#endif
}

inline void two_counter_reads(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const uint64_t start = read_counter();
    benchmark::DoNotOptimize(read_counter() - start);
  }
}

[[gnu::noinline]] inline void plain() { benchmark::ClobberMemory(); }

// The least that an inlined point can do: a thread-local cursor, a limit check and a store. It has no defence against
// signals, longjmp or fork, and nobody reads what it writes.
namespace bare {

constexpr int kEvents = 2048;
inline thread_local uint64_t events[kEvents];
inline thread_local uint64_t* cursor = nullptr;
inline thread_local uint64_t* limit = nullptr;

[[gnu::always_inline]] inline void note(uint64_t event) {
  if (cursor == limit) [[unlikely]] {
    cursor = events;
    limit = events + kEvents;
  }
  *cursor++ = event;
  benchmark::ClobberMemory();
}

[[gnu::noinline]] inline void timed() {
  note(read_counter());
  note(read_counter());
}

[[gnu::noinline]] inline void untimed() {
  note(1);
  note(2);
}

}  // namespace bare

template <void (*Function)()>
void call(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) Function();
}
