// RUN: %{cxx} -O2 %s %{link}
// RUN: NEXUS_OPTIONS=hz=10000 ./a.out 2> /dev/null && %{judge} work.pb
// EXPECT: count() > 20
// RUN: NEXUS_OPTIONS='clock=wall trace_file=trace.json' ./a.out
// RUN: NEXUS_OPTIONS='collector=/nowhere' ./a.out 2>&-
#include <nexus/nexus.h>

#include <cerrno>

#include "truth.h"

volatile int& error() { return errno; }

[[nexus::profile]] [[nexus::trace]] void work(int expected) {
  REQUIRE(error() == expected);
  error() = expected + 1;
  for (int i = 0; i < 1'000'000; ++i) REQUIRE(error() == expected + 1);
}

int main() {
  for (int i = 1000; thread_ms() < 200; ++i) {
    error() = i;
    work(i);
    if (i % 50 == 0) nexus::flush();
    nexus::carry([] {})();
    REQUIRE(error() == i + 1);
  }
}
