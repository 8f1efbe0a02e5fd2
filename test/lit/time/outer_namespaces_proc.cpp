// In a PID namespace that has kept the outer /proc, the program's ids there belong to other processes.
// REQUIRES: namespaces
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; unshare -rpf ./a.out > truth && %{judge} work.pb || exit; done
// EXPECT: near(ms(), cpu, 0.05) and near(ms("helper", thread="a.out"), 300, 0.15) and share("[unsampled]") < 0.02
// RUN: NEXUS_OPTIONS='clock=wall threads=all' unshare -rpf ./a.out > truth && %{judge} work.pb WALL
// WALL: near(ms("naps", state="blocked"), napped, 0.1) and all(int(sample.labels.get("tid", 0)) < 20 for sample in samples)
#include <atomic>
#include <thread>

#include "truth.h"

std::atomic<double> napped_ms = 0;

OWN_FRAME void naps() {
  const double start = wall_ms();
  usleep(200'000);
  napped_ms += wall_ms() - start;
}
OWN_FRAME void helper() { burn(300); }

[[nexus::profile]] void work() {
  const double start = process_ms();
  {
    const std::jthread sleeper(naps);
    const std::jthread worker(helper);
    burn(200);
    naps();
  }
  tell("cpu", process_ms() - start);
  tell("napped", napped_ms);
}

int main() { work(); }
