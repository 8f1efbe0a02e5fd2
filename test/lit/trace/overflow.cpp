// While the collector is stopped, `drop` never waits, counts exactly what it drops, and leaves a well-nested trace.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for file in t.log t.pftrace; do \
// RUN:   NEXUS_OPTIONS="trace_file=$file trace_overflow=drop" ./app $file > out 2> err || exit; \
// RUN:   %{check_trace} $file | cat out - err | FileCheck %s -DFILE=$file || exit; \
// RUN: done

// CHECK: waited 0 times
// CHECK: calls=1 {{.*}} function=afterwards
// CHECK: total calls=[[#CALLS:]] open=0 threads=1 max_depth=4
// CHECK: [[FILE]]{{.*}} [[#6000006 - CALLS - CALLS]] {{.*}}dropped

// The default waits for the collector to go on, and loses nothing.
// RUN: NEXUS_OPTIONS=trace_file=t.pftrace ./app t.pftrace resume > out 2> err
// RUN: %{check_trace} t.pftrace | cat out - err | FileCheck %s --check-prefix=WAIT --implicit-check-not=dropped

// WAIT: waited {{[1-9][0-9]*}} times
// WAIT: total calls=3000003 open=0
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "Inputs/collector.h"

[[nexus::trace]] void first() {}
[[nexus::trace]] void afterwards() {}
[[nexus::trace]] void nest(int levels) {
  if (levels > 1) nest(levels - 1);
}

long waits_so_far() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

// It begins before the ring fills and ends while it is full, so its exit needs room that was kept for it.
[[nexus::trace]] void flood() {
  nest(3);
  const long before = waits_so_far();
  for (int i = 1; i < 1'000'000; ++i) nest(3);
  std::printf("waited %ld times\n", waits_so_far() - before);
}

int main(int argc, char** argv) {
  first();
  const pid_t collector = collector_writing(argv[1]);
  kill(collector, SIGSTOP);
  std::jthread resumer;
  if (argc > 2) {
    resumer = std::jthread([collector] {
      sleep(1);
      kill(collector, SIGCONT);
    });
  }
  flood();
  kill(collector, SIGCONT);
  nexus::flush();
  afterwards();
}
