// Of thousands of requests that overlap, the slow ones are kept, each wait is under its co_await, and the samples of a
// kept call add up to its duration.
// RUN: %{cxx} -O2 -g %s %{link}
// RUN: for threads in 1 4; do NEXUS_OPTIONS=trace_file=t.pftrace ./a.out $threads > truth && %{judge} request.pb && \
// RUN:   %{check_trace} t.pftrace && \
// RUN:   %{python} %S/Inputs/same_durations.py request.pb t.pftrace || exit; done
// EXPECT: stat("calls") == 10000 and surely_slow <= stat("kept") <= maybe_slow and surely_slow >= 5000 and stat("lost") == 0
// EXPECT: near(sum(s.ms for s in select("[suspended] < request") if s.lines[1].endswith(f":{backend_line:.0f}")), backend_ms, 0.03)
// EXPECT: near(ms(), slow_ms, 0.03) and ms(state="running") < 0.1 * ms()
// EXPECT: near(ms(call=1), stat("max_ns") / 1e6, 0.08) and near(ms("compute", call=1, state="running"), compute_ms, 0.3)

// Without a threshold, all their waits count.
// RUN: env NEXUS_OPTIONS='slower_than=0 clock=wall threads=caller trace=none' ./a.out 1 > truth && %{judge} request.pb ALL
// ALL: near(ms(), stat("total_ns") / 1e6, 0.01) and near(ms(), all_ms, 0.03)

// By CPU time there are none.
// RUN: env NEXUS_OPTIONS='clock=cpu trace=none' ./a.out 1 > truth && %{judge} request.pb CPU
// CPU: ms("[suspended]") == 0 and near(ms("compute"), compute_ms, 0.3) and surely_slow <= stat("kept") <= maybe_slow
#include <thread>
#include <vector>

#include "../plugin/Inputs/task.h"
#include "event_loop.h"

constexpr int kRequests = 10'000;
constexpr double kThresholdMs = 400;

struct Times {
  double backend_ms;
  double total_ms;
};
Times times[kRequests];
EventLoop loop;
int backend_line;

OWN_FRAME void compute() { tell("compute_ms", burn(100)); }

[[nexus::profile("request.pb", "slower_than=400ms"), nexus::trace]] Eager request(int number) {
  const double start = wall_ms();
  co_await loop.sleep(20);
  const double asked = wall_ms();
  backend_line = __LINE__ + 1;
  co_await loop.sleep(number == 0 ? 900 : number % 2 == 0 ? 500 : 30);
  times[number].backend_ms = wall_ms() - asked;
  if (number == 0) compute();
  co_await loop.sleep(1);
  times[number].total_ms = wall_ms() - start;
}

int main(int /*argc*/, char** argv) {
  for (int number = 0; number < kRequests; ++number) request(number);
  {
    std::vector<std::jthread> others(strtol(argv[1], nullptr, 10) - 1);
    for (std::jthread& thread : others) thread = std::jthread([] { loop.run(); });
    loop.run();
  }
  Times slow{};
  double all_ms = 0;
  int surely_slow = 0;
  int maybe_slow = 0;
  for (const Times& each : times) {
    all_ms += each.total_ms;
    maybe_slow += each.total_ms > kThresholdMs / 2 ? 1 : 0;
    surely_slow += each.total_ms > kThresholdMs * 1.01 ? 1 : 0;
    if (each.total_ms >= kThresholdMs)
      slow = {slow.backend_ms + each.backend_ms, slow.total_ms + each.total_ms};
  }
  tell("backend_line", backend_line);
  tell("backend_ms", slow.backend_ms);
  tell("slow_ms", slow.total_ms);
  tell("all_ms", all_ms);
  tell("surely_slow", surely_slow);
  tell("maybe_slow", maybe_slow);
}
