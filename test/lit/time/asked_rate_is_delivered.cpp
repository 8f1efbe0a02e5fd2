// REQUIRES: perf
// RUN: %{cxx} -O2 %s %{link}
// RUN: NEXUS_OPTIONS=hz=1000 %{unprivileged} ./a.out 1000 > truth && %{judge} work.pb
// RUN: NEXUS_OPTIONS=hz=10000 %{unprivileged} ./a.out 10000 > truth && %{judge} work.pb
// EXPECT: near(ms(), cpu, 0.05) and stat("lost") == 0
// EXPECT: stat("rate_hz") >= 0.95 * hz and near(count(), hz * cpu / 1000, 0.05)
#include "truth.h"

[[nexus::profile]] double work() {
  return repeat_for(700, [] { spin(2'000'000); });
}

int main(int /*argc*/, char** argv) {
  tell("hz", strtod(argv[1], nullptr));
  tell("cpu", work());
}
