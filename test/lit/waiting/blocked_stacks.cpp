// Each kind of wait has its whole stack, and the total is the elapsed time.
// RUN: %{cxx} -O2 %s %{link} && %{unprivileged} ./a.out > truth && %{judge} work.pb
// RUN: %{cxx} -O0 %s %{link} && ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms(), elapsed, 0.05) and near(ms(state="running"), cpu, 0.15)
// EXPECT: all(near(ms(f"{name} < timed < work < main", state="blocked"), truth[name], 0.15) for name in truth if "in_" in name)
// EXPECT: ms("[incomplete]") < 0.01 * elapsed and ms("stale", "in_*") == 0
#include <poll.h>
#include <sys/epoll.h>

#include <condition_variable>
#include <latch>
#include <mutex>
#include <thread>

#include "truth.h"

constexpr int kMs = 200;
void nap() { usleep(kMs * 1000); }

// Leaves frame records where the next function's locals will be.
OWN_FRAME void stale(int depth) {
  if (depth > 0) stale(depth - 1);
}

OWN_FRAME void in_nanosleep() {
  char untouched[600];
  asm volatile("" : : "r"(untouched) : "memory");
  const timespec time{0, kMs * 1'000'000L};
  nanosleep(&time, nullptr);
}

OWN_FRAME void in_poll() {
  asm volatile("" : : "r"(alloca(100 + (getpid() % 2))) : "memory");
  poll(nullptr, 0, kMs);
}

OWN_FRAME void in_epoll_wait() {
  epoll_event event{};
  epoll_wait(epoll_create1(0), &event, 1, kMs);
}

OWN_FRAME void in_read() {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const std::jthread writer([&] { nap(), close(ends[1]); });
  char byte = 0;
  REQUIRE(read(ends[0], &byte, 1) == 0);
}

OWN_FRAME void in_mutex() {
  std::mutex mutex;
  std::latch held(1);
  const std::jthread holder([&] {
    const std::scoped_lock lock(mutex);
    held.count_down();
    nap();
  });
  held.wait();
  const std::scoped_lock lock(mutex);
}

OWN_FRAME void in_condition() {
  std::mutex mutex;
  std::condition_variable condition;
  std::unique_lock lock(mutex);
  const std::jthread notifier([&] { nap(), condition.notify_one(); });
  condition.wait(lock);
}

OWN_FRAME void in_join() { std::thread(nap).join(); }

OWN_FRAME void timed(const char* name, void (*wait)()) {
  stale(50);
  const double start = wall_ms();
  wait();
  tell(name, wall_ms() - start);
}

[[nexus::profile("clock=wall")]] OWN_FRAME void work() {
  const double start = wall_ms();
  timed("in_nanosleep", in_nanosleep);
  timed("in_poll", in_poll);
  timed("in_epoll_wait", in_epoll_wait);
  timed("in_read", in_read);
  tell("cpu", burn(300));
  timed("in_mutex", in_mutex);
  timed("in_condition", in_condition);
  timed("in_join", in_join);
  tell("elapsed", wall_ms() - start);
}

int main() { work(); }
