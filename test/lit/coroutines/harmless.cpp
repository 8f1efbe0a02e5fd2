// Following coroutines changes no result: on several threads, under sanitizers, across fork, and with signal handlers that
// run coroutines of their own.
// REQUIRES: compiler-rt
// DEFINE: %{check} = rm -f *.pb && NEXUS_OPTIONS='quiet hz=5000' %{await} ./a.out > truth 2> said && \
// DEFINE:   not test -s said && %{judge} calls.pb
// RUN: %{cxx} -O1 %s %{link} && %{check}
// RUN: %{cxx} -fsanitize=address,undefined %s %{link} && %{check}
// RUN: %{cxx} -fsanitize=thread %s %{link} && %{check}
// EXPECT: stat("calls", "request") == requests and stat("calls", "is_cancelled") == requests
// EXPECT: ms("[suspended] < leaf < request") > 0 and all(s.stack[-1] == "request" for s in select("[suspended]", "fails"))
#include <sys/time.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <thread>

#include "event_loop.h"
#include "task.h"

#define PROFILED [[nexus::profile("calls.pb", "clock=wall", "threads=caller")]]

constexpr int kRequests = 2000;
EventLoop loop;
std::atomic<int> leaves, caught, in_handler;

Lazy leaf() {
  co_await loop.sleep(0.01);
  ++leaves;
}
Lazy fails() {
  co_await leaf();
  throw 1;
}
Lazy hangs() { co_await std::suspend_always(); }
PROFILED Started is_cancelled() { co_await hangs(); }

PROFILED Lazy request() {
  std::vector<Lazy> tasks;
  for (int i = 0; i < 3; ++i) tasks.push_back(leaf());
  co_await WhenAll(tasks);
  errno = EDOM;
  const Started cancelled = is_cancelled();
  REQUIRE(errno == EDOM);
  try {
    co_await fails();
  } catch (int) {
    ++caught;
  }
}

struct Parks : std::suspend_always {
  static inline std::atomic<void*> parked;

  void await_suspend(std::coroutine_handle<> waiter) const { parked = waiter.address(); }
};
// A handler must not allocate, so its coroutine is made beforehand.
Lazy counts() {
  for (;; ++in_handler) co_await Parks();
}
PROFILED Lazy ticks() { co_await counts(); }
void on_alarm(int /*signal*/) {
  if (void* address = Parks::parked.exchange(nullptr))
    std::coroutine_handle<>::from_address(address).resume();
}

// The child goes on with the awaited coroutine, and with the call that awaits it.
Lazy forks(pid_t& child) {
  co_await leaf();
  child = fork();
  co_await leaf();
}
PROFILED Lazy splits(pid_t& child) {
  co_await forks(child);
  co_await leaf();
}

int main() {
  pid_t child = -1;
  spawn(splits(child));
  loop.run();
  REQUIRE(leaves.exchange(0) == 3 && child >= 0);
  if (child == 0) return 0;
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);

  const Lazy ticker = ticks();
  ticker.handle.resume();
  signal(SIGALRM, on_alarm);
  const itimerval timer{{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  for (int i = 0; i < kRequests; ++i) spawn(request());
  {
    const std::jthread others[] = {std::jthread([] { loop.run(); }), std::jthread([] { loop.run(); })};
    loop.run();
  }
  signal(SIGALRM, SIG_IGN);
  REQUIRE(leaves == 4 * kRequests && caught == kRequests && in_handler > 0);
  tell("requests", kRequests);
}
