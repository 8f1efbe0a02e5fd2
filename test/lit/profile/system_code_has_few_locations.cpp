// A function of libc is one location however many of its instructions are met. The program's own keep their addresses.
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms("work"), total, 0.1)
// RUN: go tool pprof -raw -symbolize=none work.pb | grep -E '^ *[0-9]+: 0x[0-9a-f]+ M=' > locations
// RUN: test $(grep -c ' M=1 work ' locations) -gt $(grep ' M=1 work ' locations | cut -d= -f2 | sort -u | wc -l)
// RUN: grep -v ' M=1 ' locations | grep ':0 s=0' | cut -d= -f2- | sort | uniq -d | count 0
#include <cstdlib>

#include "truth.h"

[[nexus::profile]] void work() {
  const double start = thread_ms();
  while (thread_ms() < start + 400) {
    for (int i = 0; i < 1000; ++i) REQUIRE(strtod("3.14159265358979323846e100", nullptr) > 0);
  }
  volatile unsigned long value = 1;
  for (int i = 0; i < 100'000'000; ++i) value = (value * value / (i | 1)) ^ (value >> 3);
  tell("total", thread_ms() - start);
}

int main() { work(); }
