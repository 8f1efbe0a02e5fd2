// With 64 waiters on one lock, the total is still the time that the calls took.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth 2> errors && %{judge} queue_up.pb && not grep deadlock errors
// EXPECT: near(ms(), in_calls, 0.03) and near(ms(), stat("total_ns") / 1e6, 0.03)
// EXPECT: near(ms("[held by]", lock="counter"), while_held, 0.1) and ms("hold", "[held by]") > 0.7 * while_held and ms("[deadlock]") == 0
// EXPECT: all(each.stack.count("[held by]") <= 1 for each in samples)
#include <algorithm>
#include <latch>
#include <mutex>
#include <thread>
#include <vector>

#include "truth.h"

constexpr int kThreads = 65;
std::mutex counter;
std::latch all_are_sampled(kThreads);

struct Turn {
  double came, got, left;
};

OWN_FRAME void hold() { usleep(10'000); }

[[nexus::profile("locks=on")]] OWN_FRAME void queue_up(Turn* turn) {
  if (turn == nullptr) return;
  turn->came = wall_ms();
  const std::scoped_lock lock(counter);
  turn->got = wall_ms();
  hold();
  turn->left = wall_ms();
}

int main() {
  std::vector<Turn> turns(kThreads);
  std::vector<std::jthread> threads;
  for (Turn& turn : turns) {
    threads.emplace_back([&] {
      queue_up(nullptr);
      all_are_sampled.arrive_and_wait();
      queue_up(&turn);
    });
  }
  threads.clear();
  double in_calls = 0;
  double while_held = 0;
  for (const Turn& waiter : turns) {
    in_calls += waiter.left - waiter.came;
    for (const Turn& holder : turns)
      while_held += std::max(0.0, std::min(waiter.got, holder.left) - std::max(waiter.came, holder.got));
  }
  tell("in_calls", in_calls);
  tell("while_held", while_held);
}
