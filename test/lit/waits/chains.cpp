// A wait goes on through further waits and locks, and shows the job that was ahead in a pool's queue.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} slow.pb
// EXPECT: near(ms("fetch", "[woken by]", "middle", "through_three", waker="middle"), fetched, 0.1)
// EXPECT: near(ms("merge < middle", "through_three", waker="middle"), merged, 0.1)
// EXPECT: all(each.stack.count("[woken by]") == 2 for each in select("fetch", "through_three"))
//
// EXPECT: near(ms("reindex", "[woken by]", "behind_a_job", waker="pool", scope="inside"), reindexed, 0.1)
// EXPECT: near(ms("answer", "[woken by]", "behind_a_job", waker="pool", scope="inside"), answered, 0.1)
// EXPECT: ms("reindex", scope="carried") == 0
//
// EXPECT: near(ms("save", "[held by]", "[woken by]", "waker_needs_a_lock", waker="pool"), saved, 0.1)
// EXPECT: near(ms("download", "[woken by]", "[held by]", "holder_waits", holder="holder", lock="table"), downloaded, 0.1)
// EXPECT: not any("waker" in each.labels for each in select("download", "[held by]", "holder_waits"))
// EXPECT: not any("lock" in each.labels for each in select("save", "[woken by]", "waker_needs_a_lock"))
//
// RUN: %{judge} slow.pb SLOW
// SLOW: near(ms("answer", scope="carried"), answered, 0.15) and ms("quick") == 0
// SLOW: stat("calls") == 104 and near(ms(scope="inside"), slow, 0.05) and ms(scope="other") == 0
//
// The same holds for a whole program that was built without the plugin.
// RUN: g++ -std=c++20 -O2 -Wno-attributes -DNEXUS_DISABLE %{includes} %s -pthread -o plain
// RUN: nexus run --waits -o whole.pb ./plain > truth && %{judge} whole.pb WHOLE
// WHOLE: near(ms("fetch", "middle", "through_three", thread="plain"), fetched, 0.1)
// WHOLE: near(ms("reindex", "behind_a_job", thread="plain"), reindexed, 0.1)
// WHOLE: near(ms("save", "waker_needs_a_lock", thread="plain"), saved, 0.1)
// WHOLE: near(ms("download", "holder_waits", thread="plain"), downloaded, 0.1)
//
// locks=on alone follows no waker.
// RUN: NEXUS_OPTIONS='waits=off locks=on' ./a.out > truth && %{judge} slow.pb OFF
// OFF: ms("[woken by]") == 0 and ms("[held by]") > 0.8 * downloaded
#include <nexus/nexus.h>
#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

#include "truth.h"

[[gnu::always_inline]] inline void sleep_as(const char* name, int ms) {
  const double start = wall_ms();
  usleep(ms * 1000);
  tell(name, wall_ms() - start);
}
[[gnu::always_inline]] inline void compute_as(const char* name, int ms) {
  const double start = wall_ms();
  while (wall_ms() - start < ms) spin(100'000);
  tell(name, wall_ms() - start);
}

OWN_FRAME void fetch() { sleep_as("fetched", 250); }
OWN_FRAME void merge() { compute_as("merged", 250); }
OWN_FRAME void reindex() { compute_as("reindexed", 300); }
OWN_FRAME void answer() { sleep_as("answered", 250); }
OWN_FRAME void save() { sleep_as("saved", 250); }
OWN_FRAME void download() { sleep_as("downloaded", 250); }

// One thread, which runs jobs in order.
class Worker {
 public:
  explicit Worker(const char* name) : thread_([this, name] { run(name); }) {}
  ~Worker() {
    submit([this] { ends_ = true; });
    thread_.join();
  }

  std::future<void> submit(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    has_jobs_.notify_one();
    return jobs_.emplace_back(std::move(job)).get_future();
  }

 private:
  void run(const char* name) {
    pthread_setname_np(pthread_self(), name);
    while (!ends_) {
      std::unique_lock lock(mutex_);
      has_jobs_.wait(lock, [this] { return !jobs_.empty(); });
      std::packaged_task<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::deque<std::packaged_task<void()>> jobs_;
  bool ends_ = false;
  std::thread thread_;
};

Worker* pool;
Worker* holder;
std::mutex table;
std::promise<void> has_fetched;
std::promise<void> has_merged;

// Its wait begins before Nexus has started.
OWN_FRAME void middle() {
  pthread_setname_np(pthread_self(), "middle");
  has_fetched.get_future().get();
  merge();
  has_merged.set_value();
}

OWN_FRAME void through_three() {
  pool->submit([] {
    usleep(20'000);
    fetch();
    has_fetched.set_value();
  });
  has_merged.get_future().get();
}

OWN_FRAME void behind_a_job() {
  pool->submit([] { usleep(20'000), reindex(); });
  pool->submit(nexus::carry([] { answer(); })).get();
}

// Returns once the holder has the table. Its work starts only after that.
void hold_table_for(void (*work)()) {
  static std::atomic<bool> is_held;
  static std::atomic<bool> has_returned;
  is_held = has_returned = false;
  holder->submit([work] {
    const std::scoped_lock lock(table);
    is_held = true;
    while (!has_returned) usleep(1000);
    usleep(20'000);
    work();
  });
  while (!is_held) usleep(1000);
  has_returned = true;
}

OWN_FRAME void waker_needs_a_lock() {
  hold_table_for(save);
  pool->submit([] { const std::scoped_lock lock(table); }).get();
}

OWN_FRAME void holder_waits() {
  hold_table_for([] { pool->submit(download).get(); });
  const std::scoped_lock lock(table);
}

OWN_FRAME void quick() {
  pool->submit([] { usleep(500); }).get();
}

[[nexus::profile("slow.pb", "slower_than=200ms", "waits=on")]] OWN_FRAME void handle(void (*request)()) {
  request();
}

int main() {
  Worker workers[] = {Worker("pool"), Worker("holder")};
  pool = &workers[0];
  holder = &workers[1];
  std::thread second(middle);
  usleep(50'000);
  for (int call = 0; call < 100; ++call) handle(quick);
  const double start = wall_ms();
  for (const auto request : {through_three, behind_a_job, waker_needs_a_lock, holder_waits}) handle(request);
  tell("slow", wall_ms() - start);
  second.join();
}
