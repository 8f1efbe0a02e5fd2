// The work of the coroutines that a call awaits is the call's, whichever thread resumes them and whatever runs between.
// RUN: for level in -O0 -O2; do %{cxx} $level -fplugin-arg-nexus-count -fplugin-arg-nexus-debug=verify %s %{link} && \
// RUN:   rm -f *.pb && ./a.out && %{judge} all.pb || exit; done
// EXPECT: near(stat("work", "handle"), 2 * 15 * stat("work", "reference"), 0.001)
// EXPECT: near(total("work", "burn", function="handle"), stat("work", "handle"), 0.05)
// RUN: nexus top --json --by kind all.pb > first.json && %{python} %S/Inputs/check_awaited.py < first.json
//
// What Nexus does to follow the coroutines is no work.
// RUN: NEXUS_OPTIONS='dir=wall clock=wall' ./a.out
// RUN: nexus diff all.pb wall/all.pb --fail-above work=0% && nexus diff wall/all.pb all.pb --fail-above work=0%
#include <deque>
#include <thread>

#include "task.h"

volatile unsigned sink;

[[gnu::noinline]] void burn(int units) {
  for (int i = 0; i < units * 500'000; ++i) sink = i;
}

std::deque<std::coroutine_handle<>> ready;

struct NextTurn : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> handle) { ready.push_back(handle); }
};

Lazy step(int units) {
  co_await NextTurn{};
  burn(units);
}

Lazy query() {
  burn(2);
  std::vector<Lazy> steps;
  steps.push_back(step(4));
  steps.push_back(step(8));
  co_await WhenAll(steps);
}

[[nexus::profile("all.pb", "label=kind")]] Lazy handle(int kind) {
  static_cast<void>(kind);
  co_await query();
  burn(1);
}

[[nexus::profile("all.pb")]] void reference() { burn(1); }

int main() {
  reference();
  spawn(handle(1));
  spawn(step(16));
  spawn(handle(2));
  for (bool is_here = true; !ready.empty(); ready.pop_front(), is_here = !is_here) {
    is_here ? ready.front().resume() : std::thread(ready.front()).join();
    burn(1);
  }
}
