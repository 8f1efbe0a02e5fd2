// While no thread runs, the watcher takes the process's clock for its looks. Sleeps keep their times, in a file that is
// flushed meanwhile too, and a thread that wakes is seen in its next sleep.
// RUN: %{cxx} -O2 %s %{link} && %{unprivileged} ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms("waits_for_good"), for_good, 0.02)
// EXPECT: near(ms("first_sleep"), first, 0.05) and near(ms("second_sleep"), second, 0.1)
// RUN: %{unprivileged} ./a.out flushes > truth && %{judge} early.pb EARLY
// EARLY: near(ms("waits_for_good"), for_good, 0.05)
#include <nexus/nexus.h>

#include <atomic>
#include <thread>
#include <vector>

#include "truth.h"

constexpr int kThreads = 64;
int never[2];
std::atomic<double> starts_ms = 0;

OWN_FRAME void waits_for_good() {
  starts_ms += wall_ms();
  char byte = 0;
  REQUIRE(read(never[0], &byte, 1) == 0);
}

[[gnu::always_inline]] inline double sleep_for(useconds_t us) {
  const double start = wall_ms();
  usleep(us);
  return wall_ms() - start;
}
OWN_FRAME void first_sleep() { tell("first", sleep_for(900'000)); }
OWN_FRAME void second_sleep() { tell("second", sleep_for(500'000)); }

[[nexus::profile("clock=wall", "threads=all")]] void work(bool flushes) {
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) thread = std::jthread(waits_for_good);
  first_sleep();
  if (!flushes) second_sleep();
  tell("for_good", (kThreads * wall_ms()) - starts_ms);
  if (flushes) REQUIRE(nexus::flush() && link("work.pb", "early.pb") == 0);
  close(never[1]);
}

int main(int argc, char** /*argv*/) {
  REQUIRE(pipe(never) == 0);
  work(argc > 1);
}
