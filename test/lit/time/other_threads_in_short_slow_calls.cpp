// A thread that sleeps throughout has the whole of each slow call, though most of them lie between two looks.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} slow.pb
// EXPECT: near(ms("idle"), total, 0.03) and near(ms(), 2 * total, 0.1)
#include <thread>

#include "truth.h"

OWN_FRAME void idle() {
  sleep(100);
  asm("");
}

double total_ms;

[[nexus::profile("slow.pb", "slower_than=1ms", "threads=all", "hz=100")]] void serve(bool is_slow) {
  if (!is_slow) return;
  const double start = clock_ms(CLOCK_MONOTONIC);
  usleep(3000);
  total_ms += clock_ms(CLOCK_MONOTONIC) - start;
}

int main() {
  std::thread(idle).detach();
  serve(false);
  usleep(300'000);
  for (int i = 0; i < 50; ++i, usleep(11'000)) serve(true);
  usleep(100'000);
  tell("total", total_ms);
}
