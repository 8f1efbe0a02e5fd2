// Such threads are left to their ticks, since a perf event would cost something at each switch. A loop that keeps step
// with the tick keeps its event all the same.
// REQUIRES: perf
// RUN: %{cxx} -O2 %s %{link}
// RUN: %{unprivileged} ./a.out > truth && %{judge} hand_over.pb
// EXPECT: near(ms(), cpu, 0.03) and ms("[unsampled]") < 0.02 * cpu and events < 0.5
// EXPECT: abs(share("long_step") - 3 * share("short_step")) < 0.3 and share("long_step") > 0.3
// RUN: %{unprivileged} ./a.out paced > truth && %{judge} paced.pb PACED
// PACED: near(ms(), cpu, 0.03) and ms("[unsampled]") < 0.02 * cpu
// Ticks would be four times fewer, and would all meet one of the steps.
// PACED: stat("rate_hz") > 700 and ms("long_step") > ms("short_step") > 0.1 * cpu
#include <sched.h>

#include <filesystem>
#include <string>
#include <thread>

#include "collector.h"
#include "truth.h"

OWN_FRAME void step(double us) {
  for (const double start = wall_ms(); wall_ms() - start < us / 1000;) {
  }
}
OWN_FRAME void long_step(double us) { step(3 * us); }
OWN_FRAME void short_step(double us) { step(us); }

// One of them is on the collector itself.
int count_events(int collector) {
  int count = -1;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/" + std::to_string(collector) + "/fd"))
    count += std::filesystem::read_symlink(entry, error) == "anon_inode:[perf_event]" ? 1 : 0;
  return count;
}

[[nexus::profile]] void hand_over() {
  const double start = process_ms();
  const int collector = collector_pid();
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  int there[2];
  int back[2];
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0 && pipe(there) == 0 && pipe(back) == 0);
  std::thread other([&] {
    for (char byte = 0; read(there[0], &byte, 1) == 1; REQUIRE(write(back[1], &byte, 1) == 1)) short_step(5);
  });
  int fewest_events = 2;
  for (int trip = 1; trip <= 120'000; ++trip) {
    char byte = 0;
    long_step(5);
    REQUIRE(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
    // On a busy machine the scheduler too can make ticks unfair for a while.
    if (trip % 1000 == 0) fewest_events = std::min(fewest_events, count_events(collector));
  }
  close(there[1]);
  other.join();
  tell("events", fewest_events);
  tell("cpu", process_ms() - start);
}

[[nexus::profile]] void paced() {
  const double start = process_ms();
  constexpr long kPeriod = 500'000;
  while (process_ms() - start < 500) {
    timespec next{};
    clock_gettime(CLOCK_MONOTONIC, &next);
    next.tv_nsec += kPeriod - (next.tv_nsec % kPeriod);
    next.tv_sec += next.tv_nsec / 1'000'000'000;
    next.tv_nsec %= 1'000'000'000;
    REQUIRE(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, nullptr) == 0);
    long_step(45);
    short_step(45);
  }
  tell("cpu", process_ms() - start);
}

int main(int argc, char** /*argv*/) { argc > 1 ? paced() : hand_over(); }
