// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=1 ./a.out 2> summary && %{judge} blink.pb && %{judge} sleeps.pb
// EXPECT: stat("calls") == 1 and count() == 0
// RUN: FileCheck %s < summary
// CHECK: blink.pb: 1 call in {{.*}}, 0 samples; the calls were too short to meet a sample
// CHECK: sleeps.pb: 1 call in {{.*}}, 0 samples; the calls used too little CPU time to meet a sample; clock=wall shows waiting
#include "truth.h"

[[nexus::profile]] void blink() { spin(20'000); }
[[nexus::profile]] void sleeps() { usleep(200'000); }

int main() {
  blink();
  sleeps();
}
