// Counts cover all calls; samples only the slow ones, from their start. The others outnumber what can be held.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=20000 ./a.out > truth && %{judge} handle.pb
// EXPECT: stat("calls") == 30000 and stat("kept") >= 6 and stat("lost") == 0 and stat("p50_ns") < 5e6
// EXPECT: near(ms("prelude", state="running"), prelude, 0.2) and near(ms("sleeps"), slept, 0.1)
// EXPECT: ms("ordinary", state="running") < 0.02 * ordinary
#include "truth.h"

OWN_FRAME void ordinary() { spin(120'000); }
OWN_FRAME double prelude() { return burn(15); }
OWN_FRAME double sleeps() {
  const double start = wall_ms();
  usleep(100'000);
  return wall_ms() - start;
}

double prelude_ms = 0;
double slept_ms = 0;

[[nexus::profile("slower_than=100ms")]] void handle(bool is_slow) {
  if (!is_slow) return ordinary();
  prelude_ms += prelude();
  slept_ms += sleeps();
}

int main() {
  for (int i = 1; i <= 30'000; ++i) handle(i % 5000 == 0);
  tell("prelude", prelude_ms);
  tell("slept", slept_ms);
  tell("ordinary", thread_ms() - prelude_ms);
}
