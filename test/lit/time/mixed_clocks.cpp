// An output with a wall-clock function keeps its blocked time, whichever function or process came first.
// RUN: %{cxx} -O2 %s %{link} -o apart && %{cxx} -O2 %s %{link} -DSHARED -o shared
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; for order in first last around; do \
// RUN:   nexus run -o both.pb ./apart -- $order > truth && %{judge} both.pb && \
// RUN:   ./shared $order > truth && %{judge} handle.pb || exit; done; done
// EXPECT: near(ms("waits", state="blocked"), slept, 0.1) and near(ms("computes", state="running"), cpu, 0.15)
// EXPECT: all("state" in sample.labels for sample in samples)
// RUN: nexus run -o both.pb ./apart -- child > truth && %{judge} both.pb
#include <sys/wait.h>

#include <string_view>

#include "truth.h"

#ifdef SHARED
#define SETUP "handle.pb"
#else
#define SETUP "setup.pb"
#endif

OWN_FRAME void computes() { tell("cpu", burn(150)); }
OWN_FRAME void waits() {
  const double start = wall_ms();
  usleep(200'000);
  tell("slept", wall_ms() - start);
}

[[nexus::profile("handle.pb", "clock=wall")]] void handle(bool calls_setup);
[[nexus::profile(SETUP)]] void setup() { computes(); }

void handle(bool calls_setup) {
  if (calls_setup) setup();
  waits();
}

int main(int /*argc*/, char** argv) {
  const std::string_view order = argv[1];
  if (order == "child" && fork() == 0) return setup(), 0;
  if (order == "first") setup();
  handle(order == "around");
  if (order == "last") setup();
  wait(nullptr);
}
