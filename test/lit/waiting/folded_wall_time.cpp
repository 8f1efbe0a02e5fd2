// Folded stacks have one number for running and for waiting, also where the two are sampled at different rates.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do NEXUS_OPTIONS=sampler=$sampler ./a.out > truth && \
// RUN:   nexus convert work.pb -o work.folded && \
// RUN:   awk '/;runs/ { runs += $NF } /;sleeps/ { sleeps += $NF } END { print "ran=" runs; print "slept=" sleeps }' \
// RUN:     work.folded >> truth && %{judge} work.pb || exit 1; done
// EXPECT: near(ran, ms("runs"), 0.05) and near(slept, ms("sleeps"), 0.05)
#include "truth.h"

OWN_FRAME void runs() { burn(300); }
OWN_FRAME void sleeps() { usleep(300'000); }

[[nexus::profile("work.pb", "clock=wall")]] void work() {
  runs();
  sleeps();
}

int main() { work(); }
