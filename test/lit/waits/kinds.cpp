// Every kind of wait goes on with what its waker did meanwhile, in both standard libraries. The wakers never call Nexus.
// REQUIRES: libc++
// RUN: %{cxx} -O2 %s %{link} -labsl_synchronization && %{unprivileged} ./a.out > truth && %{judge} all_kinds.pb
// RUN: %{judge} all_kinds.pb ABSL
// RUN: %{cxx} -stdlib=libc++ -O2 %s %{link} && NEXUS_OPTIONS=sampler=timer ./a.out > truth && %{judge} all_kinds.pb
//
// On a busy machine, a wait for a CPU at the edge of a function may show beside it. libc++'s barrier polls, so its waiter
// has such waits too.
// EXPECT: all(abs(ms(name, "[woken by]", f"by_{kind}", waker="waker") - truth[f"{kind}_{name}"]) < 0.1 * truth[f"{kind}_{name}"] + ms("[waiting for a CPU]", f"by_{kind}") - ms("[waiting for a CPU]", "compute", f"by_{kind}") for name in ["load", "compute"] for kind in "condition future semaphore latch barrier atomic join sem_t".split())
// EXPECT: ms("[woken by]", "by_barrier") > 0.5 * ms("by_barrier") and ms("[woken by]") > 0.75 * ms()
// EXPECT: near(ms(), stat("total_ns") / 1e6, 0.02) and ms("[woken by]", state="running") == 0
// EXPECT: ms("*nanosleep", "load") > 0.8 * ms("load") and ms("compute", "*nanosleep < load") == 0
// EXPECT: ms("[unsampled]") + ms("[incomplete]") < 0.02 * ms() and not any(re.search("hooked_(wa|sys)", name) for each in samples for name in each.stack)
// EXPECT: ms("bystander") == 0 and ms("afterwards") < 0.02 * ms() and ms(scope="other") == 0
//
// A lock shows the thread that kept it, as its holder or as a waker.
// EXPECT: all(near(ms("load", f"by_{kind}"), truth[f"{kind}_load"], 0.1) for kind in ["timed_mutex", "shared_mutex", "read_mutex"])
// ABSL: near(ms("load", "[woken by]", "by_absl_mutex", waker="waker"), absl_mutex_load, 0.1)
//
// A post that another thread takes first has not ended the wait.
// EXPECT: near(ms("load", "[woken by]", "by_second_post", waker="waker"), second_post_load, 0.1)
// EXPECT: ms("by_second_post", waker="taker") == 0
//
// A wait that timed out stays as it is, though its condition variable was notified for another waiter.
// EXPECT: ms("by_timeout") > 90 and ms("by_timeout", "[woken by]") == 0
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <csignal>
#include <future>
#include <latch>
#include <semaphore>
#include <shared_mutex>
#include <string>
#include <thread>

#include "truth.h"

// The system's Abseil is built for libstdc++.
#ifdef __GLIBCXX__
#include <absl/synchronization/mutex.h>
#endif

using namespace std::chrono_literals;

OWN_FRAME void load() { usleep(150'000); }
OWN_FRAME void compute() {
  for (const double start = wall_ms(); wall_ms() - start < 150;) spin(100'000);
}
OWN_FRAME void afterwards() { usleep(20'000); }
OWN_FRAME void bystander(const std::atomic<bool>* ends) {
  while (!*ends) usleep(5000);
}

// The thread runs `begin`, works, and runs `wake`. It has begun when this returns, and works only after that.
template <class Wake, class Begin = void (*)()>
std::thread start_waker(const std::string& kind, Wake wake, Begin begin = [] {}) {
  static std::atomic<bool> has_begun;
  static std::atomic<bool> has_returned;
  has_begun = has_returned = false;
  std::thread waker([=] {
    pthread_setname_np(pthread_self(), "waker");
    begin();
    has_begun = true;
    while (!has_returned) usleep(1000);
    usleep(30'000);
    const double start = wall_ms();
    if (!kind.ends_with("mutex") && kind != "second_post") compute();
    const double middle = wall_ms();
    load();
    const double end = wall_ms();
    wake();
    tell((kind + "_compute").c_str(), middle - start);
    tell((kind + "_load").c_str(), end - middle);
    if (kind != "join") afterwards();
  });
  while (!has_begun) usleep(1000);
  has_returned = true;
  return waker;
}

OWN_FRAME std::thread by_condition() {
  static std::mutex mutex;
  static std::condition_variable condition;
  static bool is_done;
  std::thread waker = start_waker("condition", [] {
    const std::scoped_lock lock(mutex);
    is_done = true;
    condition.notify_one();
  });
  std::unique_lock lock(mutex);
  condition.wait(lock, [] { return is_done; });
  return waker;
}

OWN_FRAME std::thread by_future() {
  static std::promise<void> promise;
  std::thread waker = start_waker("future", [] { promise.set_value(); });
  promise.get_future().get();
  return waker;
}

OWN_FRAME std::thread by_semaphore() {
  static std::counting_semaphore<> semaphore(0);
  std::thread waker = start_waker("semaphore", [] { semaphore.release(); });
  semaphore.acquire();
  return waker;
}

OWN_FRAME std::thread by_latch() {
  static std::latch latch(1);
  std::thread waker = start_waker("latch", [] { latch.count_down(); });
  latch.wait();
  return waker;
}

OWN_FRAME std::thread by_barrier() {
  static std::barrier barrier(2);
  std::thread waker = start_waker("barrier", [] { barrier.arrive_and_wait(); });
  barrier.arrive_and_wait();
  return waker;
}

OWN_FRAME std::thread by_atomic() {
  static std::atomic<long> value;
  std::thread waker = start_waker("atomic", [] {
    value = 1;
    value.notify_one();
  });
  value.wait(0);
  return waker;
}

OWN_FRAME std::thread by_join() {
  start_waker("join", [] {}).join();
  return {};
}

OWN_FRAME std::thread by_sem_t() {
  static sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  std::thread waker = start_waker("sem_t", [] { sem_post(&semaphore); });
  REQUIRE(sem_wait(&semaphore) == 0);
  return waker;
}

OWN_FRAME std::thread by_timed_mutex() {
  static std::timed_mutex mutex;
  std::thread waker = start_waker("timed_mutex", [] { mutex.unlock(); }, [] { mutex.lock(); });
  const std::unique_lock lock(mutex, 60s);
  return waker;
}

OWN_FRAME std::thread by_shared_mutex() {
  static std::shared_mutex mutex;
  std::thread waker = start_waker("shared_mutex", [] { mutex.unlock(); }, [] { mutex.lock(); });
  const std::shared_lock lock(mutex);
  return waker;
}

// The reader that leaves last has ended the wait.
OWN_FRAME std::thread by_read_mutex() {
  static std::shared_mutex mutex;
  std::latch is_inside(1);
  std::thread earlier([&] {
    const std::shared_lock lock(mutex);
    is_inside.count_down();
    usleep(10'000);
  });
  is_inside.wait();
  std::thread waker = start_waker("read_mutex", [] { mutex.unlock_shared(); }, [] { mutex.lock_shared(); });
  const std::scoped_lock lock(mutex);
  earlier.join();
  return waker;
}

OWN_FRAME std::thread by_absl_mutex() {
#ifdef __GLIBCXX__
  static absl::Mutex mutex;
  std::thread waker = start_waker("absl_mutex", [] { mutex.Unlock(); }, [] { mutex.Lock(); });
  mutex.Lock();
  mutex.Unlock();
  return waker;
#else
  return {};
#endif
}

// A signal handler keeps the waiter from the first post until the taker has it back.
OWN_FRAME std::thread by_second_post() {
  static sem_t semaphore;
  static std::atomic<int> step;
  sem_init(&semaphore, 0, 0);
  signal(SIGUSR1, [](int) {
    for (step = 1; step != 2;) usleep(100);
  });
  std::thread waker = start_waker("second_post", [] {
    while (step != 2) usleep(1000);
    sem_post(&semaphore);
  });
  std::thread taker([waiter = pthread_self()] {
    pthread_setname_np(pthread_self(), "taker");
    usleep(60'000);
    pthread_kill(waiter, SIGUSR1);
    while (step != 1) usleep(100);
    REQUIRE(sem_post(&semaphore) == 0 && sem_trywait(&semaphore) == 0);
    step = 2;
  });
  REQUIRE(sem_wait(&semaphore) == 0);
  taker.join();
  return waker;
}

std::mutex timeout_mutex;
std::condition_variable timeout_condition;

OWN_FRAME std::cv_status by_timeout(std::unique_lock<std::mutex>& lock) {
  return timeout_condition.wait_for(lock, 100ms);
}

// The notification goes to the thread that has waited longer.
std::thread time_out_beside_a_wake() {
  std::thread earlier([] {
    std::unique_lock lock(timeout_mutex);
    timeout_condition.wait_for(lock, 1s);
  });
  usleep(100'000);
  std::unique_lock lock(timeout_mutex);
  std::thread notifier([] {
    usleep(50'000);
    timeout_condition.notify_one();
  });
  REQUIRE(by_timeout(lock) == std::cv_status::timeout);
  lock.unlock();
  notifier.join();
  return earlier;
}

std::thread wakers[14];

[[nexus::profile("waits=on", "hz=1000")]] void all_kinds() {
  std::thread* next = wakers;
  for (const auto wait : {by_condition, by_future, by_semaphore, by_latch, by_barrier, by_atomic, by_join,
                          by_sem_t, by_timed_mutex, by_shared_mutex, by_read_mutex, by_absl_mutex,
                          by_second_post, time_out_beside_a_wake})
    *next++ = wait();
}

int main() {
  std::atomic<bool> ends = false;
  std::thread other(bystander, &ends);
  all_kinds();
  ends = true;
  other.join();
  for (std::thread& waker : wakers) {
    if (waker.joinable()) waker.join();
  }
}
