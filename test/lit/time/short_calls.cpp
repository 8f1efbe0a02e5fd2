// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth
// Many calls far shorter than the sampling period, between other work.
// RUN: %{judge} brief.pb BRIEF
// BRIEF: stat("calls") == 20000 and near(ms(), inside, 0.05) and ms("between") == 0
#include "truth.h"

[[nexus::profile]] void brief(long rounds) { spin(rounds); }
OWN_FRAME void between(long rounds) { spin(rounds); }

int main() {
  const double before = thread_ms();
  between(100'000'000);
  const auto rounds = static_cast<long>(0.1 * 100'000'000 / (thread_ms() - before));
  double inside = 0;
  for (int i = 0; i < 20'000; ++i) {
    const double start = thread_ms();
    brief(rounds);
    if (i != 0) inside += thread_ms() - start;
    between(rounds / 4);
  }
  tell("inside", inside);
}
