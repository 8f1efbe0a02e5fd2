// The end of a wait in which the loop's thread did not sleep has loop=busy, whatever held it up. With threads=all the file
// has that code, and that of other threads, although no call was running meanwhile.
// RUN: %{cxx} -O2 -g %s %{link}
// RUN: for sampler in auto timer; do NEXUS_OPTIONS=sampler=$sampler ./a.out > truth && %{judge} slow.pb && \
// RUN:   NEXUS_OPTIONS="sampler=$sampler threads=all" ./a.out > truth && %{judge} slow.pb ALL || exit; done

// EXPECT: ms("behind_request", loop="busy") > 0.9 * request_ms and ms("behind_blocking", loop="busy") > 0.9 * blocking_ms
// EXPECT: 0.5 * housekeeping_ms < ms("behind_housekeeping", loop="busy") < ms("behind_housekeeping") - 10
// EXPECT: ms("waits_longer", loop="busy") < 0.1 * ms("waits_longer") and ms("waits_for_pool", loop="busy") < 20
// EXPECT: ms("waits_for_helper", loop="busy") < 0.5 * ms("waits_for_helper")
// EXPECT: ms("rotate_logs") == 0 and ms("reindex") == 0

// ALL: near(ms("rotate_logs", scope="other", state="running"), rotate_logs_ms, 0.3)
// ALL: near(ms("reindex", scope="other", state="running"), reindex_ms, 0.3) and ms("between_calls") < 20

// A suspended coroutine is no thread, and a profile without the label is no mistake.
// RUN: nexus top --threads slow.pb | FileCheck %s --implicit-check-not='[suspended]' --implicit-check-not='[unknown]'
// CHECK: s in suspended coroutines, on no thread; the largest part in
// RUN: nexus top --by loop --label scope=other slow.pb 2>&1 | grep 'no coroutine waited for a busy thread'
// RUN: not nexus top --by lop slow.pb
#include <future>
#include <thread>

#include "event_loop.h"
#include "task.h"

#define PROFILED [[nexus::profile("slow.pb", "slower_than=20ms")]]

EventLoop loop;
// This is ahead of all that is in the loop's queue.
constexpr double kAtOnce = -10'000;

OWN_FRAME double rotate_logs() { return burn(100); }
OWN_FRAME double reindex() { return burn(100); }
OWN_FRAME void early_work() { burn(20); }
OWN_FRAME void between_calls() { burn(100); }

Lazy reply() { co_return; }
Lazy clean_up() {
  burn(1);
  co_return;
}

PROFILED Detached request(const char* name, bool blocks) {
  co_await loop.sleep(kAtOnce);
  const double start = wall_ms();
  if (blocks) usleep(50'000);
  if (!blocks) burn(50);
  tell(name, wall_ms() - start);
  co_await reply();
  spawn(clean_up());
}
PROFILED Detached behind_request() { co_await loop.sleep(5); }
PROFILED Detached behind_blocking() { co_await loop.sleep(5); }

Detached housekeeping() {
  co_await loop.sleep(100);
  const double start = wall_ms();
  tell("rotate_logs_ms", rotate_logs());
  tell("housekeeping_ms", wall_ms() - start);
}
PROFILED Detached behind_housekeeping() { co_await loop.sleep(105); }

Detached works_early() {
  co_await loop.sleep(1);
  early_work();
}
PROFILED Detached waits_longer() { co_await loop.sleep(400); }

struct OnPool : std::suspend_always {
  static inline std::coroutine_handle<> waiting;

  void await_suspend(std::coroutine_handle<> waiter) const { waiting = waiter; }
};
PROFILED Detached waits_for_pool() { co_await OnPool(); }

PROFILED Detached is_quick() { co_return; }
Detached helper() {
  co_await loop.sleep(100);
  is_quick();
  OnPool::waiting.resume();
}
PROFILED Detached waits_for_helper() {
  helper();
  co_await OnPool();
}

int main() {
  std::promise<void> job;
  std::thread pool([posted = job.get_future()] {
    posted.wait();
    tell("reindex_ms", reindex());
  });
  is_quick();
  waits_for_helper();
  loop.run();
  behind_request();
  request("request_ms", false);
  loop.run();
  behind_blocking();
  request("blocking_ms", true);
  loop.run();
  housekeeping();
  behind_housekeeping();
  loop.run();
  between_calls();
  waits_longer();
  works_early();
  loop.run();
  waits_for_pool();
  job.set_value();
  pool.join();
  OnPool::waiting.resume();
}
