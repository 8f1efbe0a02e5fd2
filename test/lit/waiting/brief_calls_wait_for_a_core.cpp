// A call that is over before the next sample keeps the time that it waited for a core, and gets no other's.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for caller in runs yields naps lingers; do ./a.out $caller > truth && \
// RUN:   %{judge} slow.pb SLOW && %{judge} each.pb EACH && %{judge} all.pb ALL || exit 1; done
// SLOW: near(ms(), slow, 0.15)
// EACH: near(ms(), each, 0.15)
// EACH: not any(name.endswith("_cold") for sample in select("[waiting for a CPU]") for name in sample.stack[:2])
// ALL: near(ms(), all, 0.1)
#include <sched.h>

#include <string_view>
#include <thread>

#include "truth.h"

double slow_ms = 0;
double each_ms = 0;
long rounds = 100'000;

OWN_FRAME double work(bool yields) {
  const double start = wall_ms();
  spin(rounds);
  if (yields) sched_yield();
  spin(rounds);
  return wall_ms() - start;
}

[[nexus::profile("slow.pb", "slower_than=2ms")]] void slow(bool yields) {
  if (const double ms = work(yields); ms >= 2) slow_ms += ms;
}
[[nexus::profile("each.pb", "clock=wall")]] void each(bool yields) { each_ms += work(yields); }

// One that only runs loses its core at ticks. One that naps leaves it to the watcher to tell the two kinds of wait apart.
[[nexus::profile("all.pb", "clock=wall")]] void all(std::string_view caller) {
  const double start = wall_ms();
  for (int i = 0; slow_ms < 600 || each_ms < 600; ++i) {
    const int yielder = caller == "runs" || caller == "lingers" ? -1 : i % 7;
    slow(yielder == 0);
    each(yielder == 2);
    work(yielder == 4);
    if (caller == "naps") usleep(50);
  }
  tell("all", wall_ms() - start);
}

void rival(const std::stop_token& stop) {
  while (!stop.stop_requested()) spin(1000);
}

int main(int, char** argv) {
  // A call of 0.4 ms reports its end, and the thread tends to lose its core as it does. That wait is not the call's.
  if (std::string_view(argv[1]) == "lingers") {
    const double start = thread_ms();
    spin(200 * rounds);
    rounds = static_cast<long>(static_cast<double>(200 * rounds) * 0.2 / (thread_ms() - start));
  }
  slow(false);
  each(false);
  cpu_set_t one{};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  const std::jthread rivals[] = {std::jthread(rival), std::jthread(rival)};
  all(argv[1]);
  tell("slow", slow_ms);
  tell("each", each_ms);
}
