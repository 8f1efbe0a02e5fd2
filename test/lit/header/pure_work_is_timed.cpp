// Work without side effects stays between the enter and exit, with either compiler.
// RUN: for compiler in g++ clang++; do $compiler -std=c++20 -O2 %{includes} %s %{link} && \
// RUN:   NEXUS_OPTIONS=trace_file=t.log ./a.out > truth && %{judge} a.pb && \
// RUN:   test $(grep -cE 'exit traced \([0-9.]+m?s\)' t.log) = 20 || exit; done
// EXPECT: stat("calls") == 20 and stat("min_ns") > 1e6
#include <nexus/nexus.h>

// Twelve million steps that each need the one before take over a millisecond on any CPU.
[[gnu::const, gnu::noinline]] unsigned long pure_work(unsigned long state) noexcept {
  for (int i = 0; i < 4'000'000; ++i) state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15;
  return state;
}

[[gnu::noinline]] unsigned long profiled(unsigned long n) {
  NEXUS_PROFILE_SCOPE("a.pb");
  return pure_work(n);
}

[[gnu::noinline]] unsigned long traced(unsigned long n) {
  NEXUS_TRACE_SCOPE("traced");
  return pure_work(n);
}

int main(int count, char** /*arguments*/) {
  unsigned long state = count;
  for (int i = 0; i < 20; ++i) state = traced(profiled(state));
  return state == 0 ? 1 : 0;
}
