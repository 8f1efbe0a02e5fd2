// A thread that hops between CPUs, over several of the collector's flushes, never sees time run backwards.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2> stderr.log
// RUN: NEXUS_OPTIONS='trace_file=t.pftrace flush_interval=10ms' ./app
// RUN: NEXUS_OPTIONS='trace_file=t.log flush_interval=10ms' ./app
// RUN: for file in stderr.log t.log t.pftrace; do %{check_trace} $file | FileCheck %s || exit; done

// CHECK: total calls=20200 open=0
#include <sched.h>
#include <unistd.h>

[[nexus::trace]] void point() {}

[[nexus::trace]] void hop(const cpu_set_t& allowed, int& cpu) {
  do cpu = (cpu + 1) % CPU_SETSIZE;
  while (!CPU_ISSET(cpu, &allowed));
  cpu_set_t next;
  CPU_ZERO(&next);
  CPU_SET(cpu, &next);
  sched_setaffinity(0, sizeof next, &next);
  for (int i = 0; i < 100; ++i) point();
}

int main() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  int cpu = 0;
  for (int i = 0; i < 200; ++i) {
    hop(allowed, cpu);
    usleep(500);
  }
}
