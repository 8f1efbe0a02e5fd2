// Of 10,000 overlapping requests, some are slow through a backend, some through a computation after a resumption, and some
// behind another request: at a lock, or in the queue of a loop that is busy with it. The profile agrees with their own clock.
// RUN: %{cxx} -O2 -g %s %{link}
// RUN: for run in 4.json 1.pftrace; do NEXUS_OPTIONS=trace_file=$run ./a.out ${run%.*} > truth && %{judge} slow.pb && \
// RUN:   %{check_trace} $run | FileCheck %s || exit; done
// CHECK: async slices=10000 ns={{[0-9]+}} arguments=10000 of handle
// EXPECT: stat("calls") == 10000 and 40 <= surely_slow <= stat("kept") <= maybe_slow and stat("lost") == 0
// EXPECT: near(ms(), slow_ms, 0.1) and near(ms(call=1), stat("max_ns") / 1e6, 0.05)
// EXPECT: near(ms("[suspended] < read_row < query < handle"), backend_ms, 0.1)
// EXPECT: near(ms("compute < render < handle"), compute_ms, 0.1)
// EXPECT: near(ms("[suspended] < take_lock < handle"), lock_ms, 0.1)

// One thread is held up by each computation, and so are the requests whose backends answer meanwhile. The program does not
// measure how much of a wait for the lock is due to that.
// RUN: %{judge} slow.pb ALONE
// ALONE: 0.5 * late_ms < ms(loop="busy") - ms("take_lock", loop="busy") < 1.1 * late_ms
#include <deque>
#include <functional>
#include <thread>

#include "event_loop.h"
#include "task.h"

constexpr int kRequests = 10'000;
constexpr double kThresholdMs = 80;

struct Request {
  int kind = 0;
  double backend_ms = 0, late_ms = 0, compute_ms = 0, lock_ms = 0, total_ms = 0;
};
enum Kind { kPlain, kSlowBackend, kBehindLock, kLarge };

Request requests[kRequests];
EventLoop loop;

class Lock : public std::suspend_always {
 public:
  bool await_suspend(std::coroutine_handle<> waiter) {
    const std::scoped_lock lock(mutex_);
    waiters_.push_back(waiter);
    return waiters_.size() > 1;
  }
  void unlock() {
    const std::scoped_lock lock(mutex_);
    waiters_.pop_front();
    if (!waiters_.empty()) loop.resume_in(0, waiters_.front());
  }

 private:
  std::mutex mutex_;
  std::deque<std::coroutine_handle<>> waiters_;  // the first holds it
} table_lock;

Lazy take_lock() { co_await table_lock; }

Lazy read_row(Request& request, double ms) {
  const double start = wall_ms();
  co_await loop.sleep(ms);
  request.backend_ms = wall_ms() - start;
  request.late_ms = request.backend_ms - ms;
}
Lazy query(Request& request) { co_await read_row(request, request.kind == kSlowBackend ? 150 : 2); }

OWN_FRAME void compute() { burn(200); }
Lazy render(Request& request) {
  const double queued = wall_ms();
  co_await loop.sleep(0);
  const double start = wall_ms();
  request.late_ms += start - queued;
  if (request.kind == kLarge) compute();
  request.compute_ms = wall_ms() - start;
}

[[nexus::profile("slow.pb", "slower_than=80ms"), nexus::trace("label=request.kind")]] Lazy handle(
    Request& request) {
  const double start = wall_ms();
  const bool locks = request.kind == kSlowBackend || request.kind == kBehindLock;
  if (locks) co_await take_lock();
  request.lock_ms = wall_ms() - start;
  co_await query(request);
  if (locks) table_lock.unlock();
  co_await render(request);
  request.total_ms = wall_ms() - start;
}

Detached arrive() {
  for (int number = 0; number < kRequests; ++number) {
    const int place = number % 1000;
    requests[number].kind = place == 0             ? kSlowBackend
                            : place < 4            ? kBehindLock
                            : number % 2500 == 900 ? kLarge
                                                   : kPlain;
    spawn(handle(requests[number]));
    if (number % 8 == 0) co_await loop.sleep(1);
  }
}

int main(int /*argc*/, char** argv) {
  arrive();
  {
    std::vector<std::jthread> others(strtol(argv[1], nullptr, 10) - 1);
    for (std::jthread& thread : others) thread = std::jthread([] { loop.run(); });
    loop.run();
  }
  const auto sum_over = [](double least_ms, auto value) {
    double sum = 0;
    for (const Request& request : requests)
      sum += request.total_ms >= least_ms ? std::invoke(value, request) : 0;
    return sum;
  };
  tell("surely_slow", sum_over(kThresholdMs * 1.01, [](const Request&) { return 1; }));
  tell("maybe_slow", sum_over(kThresholdMs / 2, [](const Request&) { return 1; }));
  tell("slow_ms", sum_over(kThresholdMs, &Request::total_ms));
  tell("backend_ms", sum_over(kThresholdMs, &Request::backend_ms));
  tell("late_ms", sum_over(kThresholdMs, &Request::late_ms));
  tell("compute_ms", sum_over(kThresholdMs, &Request::compute_ms));
  tell("lock_ms", sum_over(kThresholdMs, &Request::lock_ms));
}
