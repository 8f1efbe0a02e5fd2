// Between calls that lie far apart the signals stop, and the next call is sampled in full, on all threads.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} rare.pb
// EXPECT: near(ms("own"), 300, 0.1) and near(ms("helper"), 300, 0.15)
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out > truth && %{judge} rare.pb
#include <csignal>
#include <thread>

#include "deaf.h"

OWN_FRAME void own() { burn(150); }
OWN_FRAME void helper() { burn(150); }

[[nexus::profile]] void rare() {
  const std::jthread thread(helper);
  own();
}

int main() {
  rare();
  REQUIRE(is_signalled_within(20));
  for (int i = 0; is_signalled_within(20); ++i) {
    REQUIRE(i < 100);
    usleep(200'000);
  }
  rare();
}
