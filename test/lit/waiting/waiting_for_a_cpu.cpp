// A call that is slow only because its thread lost the core says so, and does not blame the code that was running.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; ./a.out > truth && %{judge} slow.pb || exit; done
// EXPECT: near(ms("[waiting for a CPU]", "handle", state="blocked"), waited, 0.1)
// EXPECT: share("[waiting for a CPU]") > 0.85 and ms("[waiting for a CPU]", state="running") == 0
// EXPECT: all(sample.stack[0] == "[waiting for a CPU]" for sample in select("[waiting for a CPU]"))
#include <sched.h>

#include <thread>

#include "truth.h"

double waited_ms = 0;

OWN_FRAME void innocent() { spin(50'000); }

[[nexus::profile("slow.pb", "slower_than=1ms")]] void handle() {
  const double start = wall_ms();
  innocent();
  if (const double ms = wall_ms() - start; ms >= 1) waited_ms += ms;
}

int main() {
  handle();
  cpu_set_t one{};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  const std::jthread rival([](const std::stop_token& stop) {
    while (!stop.stop_requested()) spin(1000);
  });
  while (waited_ms < 600) handle();
  tell("waited", waited_ms);
}
