// The locked memory for sampling from outside is held only while some thread blocks the signal, and is taken again for the next.
// REQUIRES: perf
// RUN: %{cxx} -O2 %s %{link} && ./a.out
#include <csignal>
#include <thread>

#include "collector.h"
#include "deaf.h"

void work_until_rings_are(bool held) {
  const double deadline = wall_ms() + 20'000;
  while (collector_has_rings() != held) {
    REQUIRE(wall_ms() < deadline);
    burn(10);
  }
}

[[nexus::profile]] void serve() {
  for (int round = 0; round < 2; ++round) {
    std::thread([] {
      mask_all_signals(SIG_BLOCK);
      work_until_rings_are(true);
    }).join();
    work_until_rings_are(false);
  }
}

int main() { serve(); }
