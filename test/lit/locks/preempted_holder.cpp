// A holder that both sleeps and computes shares its core with a busy thread. It has a stack while it waits for the core.
// RUN: %{cxx} -O2 %s %{link}
// RUN: %{unprivileged} ./a.out > truth && %{judge} handle.pb
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out > truth && %{judge} handle.pb
// EXPECT: ms("[waiting for a CPU] < [held by]") + ms("[unsampled] < [held by]") < 0.03 * ms("[held by]")
// EXPECT: near(ms("rebuild", "[held by]"), in_rebuild, 0.15) and ms("[waiting for a CPU]", "rebuild") > 0.2 * in_rebuild
#include <sched.h>

#include <latch>
#include <mutex>
#include <thread>

#include "truth.h"

std::mutex index_lock;

OWN_FRAME void fetch() { usleep(5'000); }
OWN_FRAME void rebuild() { burn(20); }

[[nexus::profile("locks=on")]] OWN_FRAME void handle() { const std::scoped_lock lock(index_lock); }

void stay_on(int cpu) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(cpu, &cpus);
  REQUIRE(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
}

int main() {
  handle();
  const int cpu = sched_getcpu();
  std::latch is_held(1);
  const std::jthread rival([&](const std::stop_token& stop) {
    stay_on(cpu);
    while (!stop.stop_requested()) spin(100'000);
  });
  const std::jthread holder([&] {
    stay_on(cpu);
    const std::scoped_lock lock(index_lock);
    is_held.count_down();
    double in_rebuild = 0;
    for (const double start = wall_ms(); wall_ms() - start < 1000;) {
      fetch();
      const double fetched = wall_ms();
      rebuild();
      in_rebuild += wall_ms() - fetched;
    }
    tell("in_rebuild", in_rebuild);
  });
  is_held.wait();
  handle();
}
