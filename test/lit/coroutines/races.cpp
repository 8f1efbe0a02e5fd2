// Of coroutines that are awaited at once, one that only follows another's end does not take the wait from it.
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out > truth && %{judge} calls.pb

// EXPECT: near(ms("[suspended] < answers < winner_first"), winner_first_ms, 0.1)
// EXPECT: near(ms("[suspended] < answers < winner_last"), winner_last_ms, 0.1)
// EXPECT: near(ms("[suspended] < answers < behind_other_work"), behind_other_work_ms, 0.1)
// EXPECT: ms("[suspended] < is_cancelled") == 0

// One that goes on waiting for something of its own does, also if the thread is busy all the while.
// EXPECT: ms("[suspended] < slower < needs_both") > 390 and ms("[suspended] < slower < needs_both_when_busy") > 290
// EXPECT: ms("[suspended] < faster") == 0

// A name tells a race from a wait for all, where timing cannot.
// EXPECT: ms("[suspended] < slower", "all_by_name") > 190 and ms("[suspended] < slower", "all_in_operand") > 190
// EXPECT: near(ms("[suspended] < answers", "first_by_name"), first_by_name_ms, 0.1) and ms("[suspended] < cleans_up") == 0
// EXPECT: ms("[suspended] < slower", "all_inside_first") > 190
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
Detached keeps_busy(double ms) {
  for (const double end = wall_ms() + ms; wall_ms() < end;) co_await loop.sleep(0);
}
PROFILED Detached needs_both_when_busy() {
  std::vector<Lazy> tasks = both(faster(20), slower(300));
  co_await WhenAll(tasks);
}

// Like Asio's, these operators await each coroutine through helpers.
Lazy wraps(Lazy task) { co_await task; }
Lazy awaits_both(Lazy first, Lazy second) {
  std::vector<Lazy> tasks = both(wraps(std::move(first)), wraps(std::move(second)));
  co_await WhenAll(tasks);
}
Lazy operator&&(Lazy first, Lazy second) { co_await awaits_both(std::move(first), std::move(second)); }
Lazy operator||(Lazy first, Lazy second) { co_await awaits_both(std::move(first), std::move(second)); }
WhenAll when_all(std::vector<Lazy>& tasks) { return WhenAll(tasks); }

Lazy cleans_up() {
  co_await Parks();
  co_await loop.sleep(2);
}
Lazy cancels_after(Lazy task) {
  co_await task;
  loop.resume_in(0, Parks::parked);
}

PROFILED Detached all_by_name() { co_await (faster(160) && slower(200)); }
PROFILED Detached all_in_operand() {
  std::vector<Lazy> tasks = both(faster(160), slower(200));
  co_await when_all(tasks);
}
PROFILED Detached first_by_name() { co_await (answers("first_by_name_ms") || cleans_up()); }
PROFILED Detached all_inside_first() {
  co_await (cancels_after(faster(160) && slower(200)) || is_cancelled());
}

int main() {
  for (Detached (*call)() : {winner_first, winner_last, behind_other_work, needs_both, first_by_name}) {
    call();
    loop.run();
  }
  needs_both_when_busy();
  keeps_busy(320);
  loop.run();
  for (Detached (*call)() : {all_by_name, all_in_operand, all_inside_first}) {
    call();
    keeps_busy(220);
    loop.run();
  }
}
