// A thread that waited for a CPU leaves nothing of that to the next one in its slot.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; ./a.out > truth && %{judge} second.pb || exit; done
// EXPECT: near(ms(), elapsed, 0.1) and ms("first") == 0
#include <sched.h>

#include <thread>

#include "truth.h"

double elapsed_ms = 0;

[[nexus::profile("clock=wall")]] void starts_the_watcher() {}
[[nexus::profile("clock=wall", "timing=off")]] void first() {
  const std::jthread rival([](const std::stop_token& stop) {
    while (!stop.stop_requested()) spin(1000);
  });
  for (int i = 0; i < 3; ++i) sched_yield();
}
[[nexus::profile("clock=wall")]] void second() {
  const double start = wall_ms();
  burn(3);
  usleep(2000);
  elapsed_ms += wall_ms() - start;
}

int main() {
  starts_the_watcher();
  cpu_set_t one{};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  for (int i = 0; i < 40; ++i) {
    std::thread(first).join();
    std::thread(second).join();
  }
  tell("elapsed", elapsed_ms);
}
