// None of 50 million calls on four threads is lost, and probe and collector together stay under 128 MB.
// The memory that they share counts twice.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: trap 'rm -f t.pftrace' EXIT
// RUN: NEXUS_OPTIONS=trace_file=t.pftrace ./app
// RUN: %{check_trace} t.pftrace | FileCheck %s

// CHECK-COUNT-4: calls=12500000 thread=
// CHECK: total calls=50000000 open=0 threads=4 max_depth=2
#include <cstdio>
#include <thread>
#include <vector>

#include "Inputs/collector.h"

[[nexus::trace]] void leaf() {}
[[nexus::trace]] void batch() {
  for (int i = 0; i < 99; ++i) leaf();
}

int main() {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (int i = 0; i < 125'000; ++i) batch();
    });
  }
  threads.clear();
  const long collector_kb = memory_of(collector_writing("t.pftrace"), "VmHWM:");
  const long program_kb = memory_of(getpid(), "VmHWM:");
  std::printf("peak memory: program %ld kB, collector %ld kB\n", program_kb, collector_kb);
  return program_kb + collector_kb < 128'000 ? 0 : 1;
}
