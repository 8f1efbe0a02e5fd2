// By default, ordinary calls are sampled at a rate that follows slower_than, and a slow one at 1 kHz once it has grown old.
// REQUIRES: perf
// RUN: %{cxx} -O2 %s %{link}
// RUN: for clock in cpu wall; do NEXUS_OPTIONS=clock=$clock %{unprivileged} ./a.out > truth && %{judge} handle.pb || exit; done
// EXPECT: near(ms("slow") - ms("slow", state="blocked"), slow, 0.12)
// EXPECT: near(count(), ms(), 0.03) and stat("rate_hz") >= 600 and usual_period_ms == 10
#include "collector.h"
#include "truth.h"

OWN_FRAME double ordinary() { return burn(0.2); }
OWN_FRAME double slow() { return burn(60); }

[[nexus::profile("slower_than=40ms")]] double handle(bool is_slow) { return is_slow ? slow() : ordinary(); }

int main() {
  double slow_ms = 0;
  for (int call = 0; call < 10; ++call) {
    for (int i = 0; i < 100; ++i) handle(false);
    slow_ms += handle(true);
  }
  tell("slow", slow_ms);
  const auto& header = *reinterpret_cast<nexus::wire::Header*>(shared_memory().start);
  tell("usual_period_ms", static_cast<double>(header.periods.sample_ns.load()) / 1e6);
}
