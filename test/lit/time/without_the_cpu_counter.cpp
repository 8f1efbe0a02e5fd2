// Where the kernel does not offer the CPU's counter as a clock, calls are timed by CLOCK_MONOTONIC.
// REQUIRES: x86_64, namespaces
// RUN: %{cxx} -O2 %s %{link} && echo 'hpet acpi_pm ' > sources
// RUN: NEXUS_OPTIONS=trace_file=trace.txt unshare -rm sh -c 'mount --bind sources \
// RUN:   /sys/devices/system/clocksource/clocksource0/available_clocksource && ./a.out' > truth
// RUN: %{judge} nap.pb && FileCheck %s < trace.txt
// EXPECT: counter == 0 and stat("calls") == 3 and near(stat("total_ns") / 1e6, wall, 0.05)
// CHECK-COUNT-3: exit nap ({{[0-9]+\.[0-9]+}}ms)
#include "collector.h"

[[nexus::profile]] [[nexus::trace]] double nap() {
  const double start = wall_ms();
  usleep(100'000);
  return wall_ms() - start;
}

int main() {
  tell("wall", nap() + nap() + nap());
  tell("counter", reinterpret_cast<nexus::wire::Header*>(shared_memory().start)->setup.counter);
}
