// While the collector is held up, more slow calls end than their ring has room for.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: NEXUS_OPTIONS="trace_file=t.pftrace trace_keep=slow" ./app 2>&1 | FileCheck %s --check-prefix=WAITS
// WAITS: 20002 events during 10001 slow calls{{$}}
// RUN: NEXUS_OPTIONS="trace_file=t.pftrace trace_keep=slow trace_overflow=drop" ./app 2>&1 | FileCheck %s --check-prefix=DROPS
// DROPS: during [[#KEPT:]] slow calls;
// DROPS-SAME: [[#10001 - KEPT]] slow calls are missing
#include <nexus/nexus.h>

#include <csignal>
#include <thread>

#include "collector.h"

[[nexus::trace]] OWN_FRAME void step() { asm(""); }

[[nexus::profile("slow.pb", "slower_than=1us")]] OWN_FRAME void serve() {
  step();
  for (const double end = clock_ms(CLOCK_MONOTONIC) + 0.003; clock_ms(CLOCK_MONOTONIC) < end;) {
  }
}

int main() {
  serve();
  nexus::flush();
  const pid_t collector = collector_pid();
  REQUIRE(collector > 0 && kill(collector, SIGSTOP) == 0);
  const std::jthread release([collector] {
    usleep(500'000);
    kill(collector, SIGCONT);
  });
  for (int i = 0; i < 10'000; ++i) serve();
}
