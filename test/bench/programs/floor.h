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

template <void (*Function)()>
void call(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) Function();
}
