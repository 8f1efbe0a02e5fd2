// A brief call keeps its short waits for a core, though its thread sleeps before each call and after it.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} serve.pb
// EXPECT: near(ms(state="blocked"), waited, 0.1)
#include <sched.h>

#include <semaphore>
#include <thread>

#include "truth.h"

constexpr int kCalls = 1000;
std::counting_semaphore<> errands(0);
double waited_ms = 0;

void spin_for(double ms) {
  for (const double start = wall_ms(); wall_ms() - start < ms;) spin(500);
}

[[nexus::profile("clock=wall")]] void serve() {
  const double start = wall_ms();
  const double cpu_start = thread_ms();
  spin_for(0.3);
  errands.release();
  sched_yield();
  spin_for(0.1);
  const double ran = thread_ms() - cpu_start;
  waited_ms += wall_ms() - start - ran;
}

void rival() {
  for (int i = 0; i <= kCalls; ++i) {
    errands.acquire();
    spin_for(0.15);
  }
}

int main() {
  serve();
  cpu_set_t one{};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  const std::jthread other(rival);
  for (int i = 0; i < kCalls; ++i) {
    usleep(1000);
    serve();
  }
  tell("waited", waited_ms);
}
