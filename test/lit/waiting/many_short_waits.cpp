// Work and sleeps far shorter than the sampling period, on more threads than there are CPUs.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms(), elapsed, 0.05) and near(ms(state="running"), cpu, 0.1)
// With threads=all, a thread that only waits is there too.
// RUN: NEXUS_OPTIONS=threads=all ./a.out > truth && %{judge} work.pb ALL
// ALL: near(ms("main", scope="other", state="blocked"), longest, 0.1)
#include <algorithm>
#include <numeric>
#include <thread>

#include "truth.h"

[[nexus::profile("clock=wall")]] void work(double& elapsed, double& cpu) {
  elapsed -= wall_ms();
  cpu -= thread_ms();
  for (int i = 0; i < 2000; ++i) {
    spin(100'000 + (i % 7 * 100'000));
    usleep(i % 5 * 150);
  }
  cpu += thread_ms();
  elapsed += wall_ms();
}

int main() {
  double elapsed[4] = {};
  double cpu[4] = {};
  {
    std::jthread threads[4];
    for (int i = 0; i < 4; ++i) threads[i] = std::jthread(work, std::ref(elapsed[i]), std::ref(cpu[i]));
  }
  tell("elapsed", std::accumulate(elapsed, elapsed + 4, 0.0));
  tell("longest", std::ranges::max(elapsed));
  tell("cpu", std::accumulate(cpu, cpu + 4, 0.0));
}
