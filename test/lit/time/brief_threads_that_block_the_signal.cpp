// Their time must not go to the stacks of brief threads that could be sampled.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do NEXUS_OPTIONS=sampler=$sampler ./a.out > truth && %{judge} out.pb || exit; done
// They end before they could be sampled from outside, so it is all [unsampled].
// EXPECT: near(ms("[unsampled]"), deaf, 0.1) and ms("blocks") == 0 and near(ms("hears"), hearing, 0.15)
#include <csignal>
#include <thread>

#include "deaf.h"

double hearing = 0;
double deaf = 0;

// On a busy machine threads start just after a tick, so shorter ones may all miss the next.
OWN_FRAME void hears() { hearing += burn(5); }
OWN_FRAME void blocks() { deaf += burn(3); }
[[nexus::profile("out.pb", "threads=caller")]] void handle(bool is_deaf) { is_deaf ? blocks() : hears(); }

void connect(bool is_deaf) {
  if (is_deaf) mask_all_signals(SIG_BLOCK);
  handle(is_deaf);
}

int main() {
  for (int i = 0; i < 160; ++i) std::thread(connect, i % 2 == 1).join();
  tell("hearing", hearing);
  tell("deaf", deaf);
}
