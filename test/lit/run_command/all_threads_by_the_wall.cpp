// A whole program's wall profile has every thread, also those that never run for long enough to be sampled.
// RUN: g++ -std=c++20 -O2 %{includes} %s -pthread -o server
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; nexus run --wall -o all.pb ./server > truth && %{judge} all.pb || exit; done
// EXPECT: near(ms("worker"), workers, 0.1) and near(ms("main"), main, 0.1) and share("[incomplete]") < 0.02
// RUN: nexus run --wall --threads caller -o caller.pb ./server > truth && %{judge} caller.pb CALLER
// CALLER: ms("worker") == 0 and near(ms(), main, 0.1)
// RUN: not nexus run --threads some ./server 2>&1 | grep -- '--threads.*all.*caller'
#include <mutex>
#include <thread>

#include "truth.h"

std::mutex mutex;
double workers_ms = 0;

OWN_FRAME void worker() {
  const double start = wall_ms();
  for (int i = 0; i < 15; ++i) {
    const std::scoped_lock lock(mutex);
    usleep(10'000);
  }
  const std::scoped_lock lock(mutex);
  workers_ms += wall_ms() - start;
}

int main(int argc, char** /*argv*/) {
  const double start = wall_ms();
  if (argc > 1) REQUIRE(setuid(65534) == 0);
  {
    std::jthread threads[4];
    for (std::jthread& thread : threads) thread = std::jthread(worker);
  }
  tell("workers", workers_ms);
  tell("main", wall_ms() - start);
}
