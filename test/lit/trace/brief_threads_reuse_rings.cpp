// Thousands of threads come and go: every call arrives, and memory does not grow with their number.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: NEXUS_OPTIONS=trace_file=t.pftrace ./app
// RUN: %{check_trace} t.pftrace | FileCheck %s

// CHECK: total calls=5000000 open=0
#include <cstdio>
#include <thread>

#include "Inputs/collector.h"

[[nexus::trace]] void point() {}

void run_threads(int count) {
  const auto work = [] {
    for (int i = 0; i < 1'000; ++i) point();
  };
  for (int i = 0; i < count; i += 2) {
    const std::jthread one(work);
    const std::jthread other(work);
  }
}

int main() {
  run_threads(500);
  const pid_t collector = collector_writing("t.pftrace");
  const auto memory_kb = [collector] {
    return memory_of(getpid(), "VmHWM:") + memory_of(collector, "VmHWM:");
  };
  const long before = memory_kb();
  run_threads(4'500);
  nexus::flush();
  // At 16 kB or more a thread, rings that were never reused would add over 140 MB to the two.
  std::printf("%ld kB after 500 threads, %ld kB after 5000\n", before, memory_kb());
  return memory_kb() - before < 48'000 ? 0 : 1;
}
