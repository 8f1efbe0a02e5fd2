// Of coroutines that are awaited at once, one that only follows another's end does not take the wait from it.
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out > truth && %{judge} calls.pb

// EXPECT: near(ms("[suspended] < answers < winner_first"), winner_first_ms, 0.1)
// EXPECT: near(ms("[suspended] < answers < winner_last"), winner_last_ms, 0.1)
// EXPECT: near(ms("[suspended] < answers < behind_other_work"), behind_other_work_ms, 0.1)
// EXPECT: ms("[suspended] < is_cancelled") == 0

// One that goes on waiting for something of its own does, also if the thread is busy all the while.
// EXPECT: ms("[suspended] < slower < needs_both") > 390 and ms("[suspended] < slower < needs_both_when_busy") > 290
// EXPECT: ms("[suspended] < faster") == 0
#include "event_loop.h"
#include "task.h"

#define PROFILED [[nexus::profile("calls.pb", "clock=wall")]]

EventLoop loop;

struct Parks : std::suspend_always {
  static inline std::coroutine_handle<> parked;

  void await_suspend(std::coroutine_handle<> waiter) const { parked = waiter; }
};

Detached other_work(double ms) {
  co_await loop.sleep(0);
  for (const double end = wall_ms() + ms; wall_ms() < end;) spin(1000);
}

Lazy is_cancelled() { co_await Parks(); }
Lazy answers(const char* name, bool is_loop_busy = false) {
  const double start = wall_ms();
  co_await loop.sleep(200);
  tell(name, wall_ms() - start);
  if (is_loop_busy) other_work(10);
  loop.resume_in(0, Parks::parked);
}

Lazy faster(double ms) { co_await loop.sleep(ms); }
Lazy slower(double ms) { co_await loop.sleep(ms); }

std::vector<Lazy> both(Lazy first, Lazy second) {
  std::vector<Lazy> tasks;
  tasks.push_back(std::move(first));
  tasks.push_back(std::move(second));
  return tasks;
}

PROFILED Detached winner_first() {
  std::vector<Lazy> tasks = both(answers("winner_first_ms"), is_cancelled());
  co_await WhenAll(tasks);
}
PROFILED Detached winner_last() {
  std::vector<Lazy> tasks = both(is_cancelled(), answers("winner_last_ms"));
  co_await WhenAll(tasks);
}
PROFILED Detached behind_other_work() {
  std::vector<Lazy> tasks = both(answers("behind_other_work_ms", true), is_cancelled());
  co_await WhenAll(tasks);
}
PROFILED Detached needs_both() {
  std::vector<Lazy> tasks = both(slower(400), faster(280));
  co_await WhenAll(tasks);
}
Detached keeps_busy() {
  for (const double end = wall_ms() + 320; wall_ms() < end;) co_await loop.sleep(0);
}
PROFILED Detached needs_both_when_busy() {
  std::vector<Lazy> tasks = both(faster(20), slower(300));
  co_await WhenAll(tasks);
}

int main() {
  for (Detached (*call)() : {winner_first, winner_last, behind_other_work, needs_both}) {
    call();
    loop.run();
  }
  needs_both_when_busy();
  keeps_busy();
  loop.run();
}
