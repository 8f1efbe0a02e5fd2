// Every kind of lock that knows its owner shows it, and no other wait gets one.
// RUN: %{cxx} -O2 %s %{link} && ./a.out 2> errors && %{judge} all.pb && not grep deadlock errors
// RUN: rm all.pb && %{cxx} -O2 %s -static %{build}/lib/libnexus_rt.a -pthread 2> warnings && ./a.out && %{judge} all.pb
// EXPECT: all(ms("keep", "[held by]", lock=name, holder="keeper") > 20 for name in ["plain", "recursive", "timed", "robust", "inheriting", "store::table+8", "written", "read_lock", "retaken"])
// EXPECT: sum(each.ms for each in select("keep", "[held by]", "on_heap") if each.labels["lock"].startswith("0x")) > 20
// EXPECT: sum(each.ms for each in select("keep", "in_between", lock="outer") if each.stack.count("[held by]") == 2) > 20
// EXPECT: all(ms(name) > 20 and ms(name, "[held by]") == 0 for name in ["for_readers", "for_condition", "for_raw_futex", "for_ended_thread", "for_other_process"])
// EXPECT: not any("lock" in each.labels for name in ["for_readers", "for_condition", "for_raw_futex"] for each in select(name))
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <condition_variable>
#include <latch>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "truth.h"

using namespace std::chrono_literals;

struct Mutex {
  Mutex(int (*set)(pthread_mutexattr_t*, int), int value) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    REQUIRE(set(&attributes, value) == 0 && pthread_mutex_init(&mutex, &attributes) == 0);
  }
  void lock() { REQUIRE(pthread_mutex_lock(&mutex) == 0); }
  void unlock() { pthread_mutex_unlock(&mutex); }
  pthread_mutex_t mutex;
};

std::mutex plain, outer, inner, retaken, with_condition;
std::recursive_mutex recursive;
std::timed_mutex timed, orphaned;
std::shared_mutex written, read_lock, with_readers;
Mutex robust(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
Mutex inheriting(pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
namespace store {
struct Table {
  long rows;
  std::mutex mutex;
} table;
}  // namespace store

OWN_FRAME void keep() { usleep(120'000); }

// Runs `wait` while another thread has a `Guard` on the lock.
template <template <class> class Guard = std::unique_lock, class Lock, class Wait>
void contend(Lock& lock, Wait wait) {
  std::latch is_held(1);
  const std::jthread keeper([&] {
    pthread_setname_np(pthread_self(), "keeper");
    const Guard<Lock> guard(lock);
    is_held.count_down();
    keep();
  });
  is_held.wait();
  wait();
}

template <class Lock>
void contend(Lock& lock) {
  contend(lock, [&] { const std::unique_lock guard(lock); });
}

OWN_FRAME void on_heap() { contend(*std::make_unique<std::mutex>()); }

OWN_FRAME void in_between(std::latch& is_held) {
  const std::scoped_lock first(outer);
  is_held.count_down();
  const std::scoped_lock second(inner);
}

void through_two_locks() {
  contend(inner, [] {
    std::latch is_held(1);
    const std::jthread thread(in_between, std::ref(is_held));
    is_held.wait();
    const std::scoped_lock lock(outer);
  });
}

// The condition has come true, and the thread that said so still holds the mutex.
void after_condition() {
  std::condition_variable changed;
  std::unique_lock lock(retaken);
  const std::jthread keeper([&] {
    pthread_setname_np(pthread_self(), "keeper");
    const std::scoped_lock own(retaken);
    changed.notify_one();
    keep();
  });
  changed.wait(lock);
  lock.unlock();
}

OWN_FRAME void for_readers() {
  contend<std::shared_lock>(with_readers, [] { const std::unique_lock lock(with_readers); });
}

OWN_FRAME void for_condition() {
  std::condition_variable never;
  std::unique_lock lock(with_condition);
  const std::jthread keeper([] {
    const std::scoped_lock own(with_condition);
    usleep(20'000);
  });
  never.wait_for(lock, 200ms);
  lock.unlock();
}

// The words are just those of a mutex that the main thread holds.
OWN_FRAME void for_raw_futex() {
  int words[10] = {2, 0, getpid(), 1};
  const timespec timeout{0, 120'000'000};
  syscall(SYS_futex, words, FUTEX_WAIT_PRIVATE, 2, &timeout);
}

OWN_FRAME void for_ended_thread() {
  std::thread([] { orphaned.lock(); }).join();
  usleep(10'000);
  REQUIRE(!orphaned.try_lock_for(120ms));
}

OWN_FRAME void for_other_process() {
  void* memory = mmap(nullptr, sizeof(Mutex), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Mutex& shared = *new (memory) Mutex(pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
  int is_held[2];
  REQUIRE(pipe(is_held) == 0);
  char byte = 0;
  if (fork() == 0) {
    shared.lock();
    REQUIRE(write(is_held[1], &byte, 1) == 1);
    keep();
    shared.unlock();
    _exit(0);
  }
  REQUIRE(read(is_held[0], &byte, 1) == 1);
  shared.lock();
  wait(nullptr);
}

[[nexus::profile("all.pb", "locks=on")]] OWN_FRAME void all_kinds() {
  contend(plain);
  contend(recursive);
  contend(timed, [] { const std::unique_lock lock(timed, 10s); });
  contend(robust);
  contend(inheriting);
  contend(store::table.mutex);
  contend(written);
  contend(read_lock, [] { const std::shared_lock lock(read_lock); });
  on_heap();
  through_two_locks();
  after_condition();
  for_readers();
  for_condition();
  for_raw_futex();
  for_ended_thread();
  for_other_process();
}

int main() { all_kinds(); }
