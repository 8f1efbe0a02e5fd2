// A deadlock is found for every kind of mutex: between two threads, and of a thread that locks its own mutex again.
// It stands although a signal handler runs on such a thread, and ends the program from there.
// RUN: %{cxx} -O2 %s %{link}
// RUN: %{unprivileged} ./a.out pairs 2> errors && %{judge} take.pb PAIRS && FileCheck %s --check-prefix=TWO --implicit-check-not=withdrawn < errors
// PAIRS: all(ms("[deadlock]", thread=name) > 100 for name in ["normal", "recursive", "checking", "adaptive", "robust", "inherited", "inheriting", "shared", "timed", "written"])
// TWO-DAG: nexus: deadlock: normal (thread [[#]]) waits for 0x{{.*}}, held by normal (thread [[#]]), which waits for
// TWO-DAG: nexus: deadlock: inheriting (thread [[#]]) waits for a priority-inheriting mutex
// TWO-DAG: nexus: deadlock until a wait times out: timed (thread
//
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out own 2> errors && %{judge} take.pb OWN && FileCheck %s --check-prefix=ONE --implicit-check-not=withdrawn < errors
// OWN: all(ms("[deadlock]", thread=name) > 100 for name in ["normal", "adaptive", "robust", "inheriting", "shared", "timed"])
// OWN: ms(thread="semaphore") > 100 and ms("[deadlock]", thread="semaphore") == 0
// ONE-DAG: nexus: deadlock: normal (thread [[#]]) waits for 0x{{.*}}, held by normal (thread [[#]]), unless another thread unlocks it
// ONE-DAG: nexus: deadlock: robust (thread [[#]]) waits for 0x{{.*}}, held by robust (thread [[#]]){{$}}
#include <pthread.h>
#include <semaphore.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <functional>
#include <latch>
#include <memory>
#include <shared_mutex>
#include <thread>

#include "truth.h"

using Lock = std::function<void()>;

[[nexus::profile("locks=on")]] OWN_FRAME void take(const Lock& lock) { lock(); }

pthread_mutex_t* make(int (*set)(pthread_mutexattr_t*, int), int value) {
  auto* mutex = new pthread_mutex_t;
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  REQUIRE(set(&attributes, value) == 0 && pthread_mutex_init(mutex, &attributes) == 0);
  return mutex;
}

std::function<Lock()> with(int (*set)(pthread_mutexattr_t*, int), int value, bool is_orphan = false) {
  return [=] {
    pthread_mutex_t* mutex = make(set, value);
    if (is_orphan) std::thread(pthread_mutex_lock, mutex).join();
    return [=] { pthread_mutex_lock(mutex); };
  };
}

Lock timed() {
  return [mutex = make(pthread_mutexattr_settype, PTHREAD_MUTEX_NORMAL)] {
    const timespec deadline{time(nullptr) + 100, 0};
    pthread_mutex_timedlock(mutex, &deadline);
  };
}

Lock written() {
  return [mutex = std::make_shared<std::shared_mutex>()] { mutex->lock(); };
}

// glibc waits for it with the same system call as after the kernel has refused it a mutex.
void wait_for_semaphore() {
  sem_t never;
  sem_init(&never, 0, 0);
  sem_wait(&never);
}

pthread_t start(const char* name, const Lock& held, const Lock& wanted, std::latch* all_hold) {
  std::thread thread([=] {
    pthread_setname_np(pthread_self(), name);
    held();
    all_hold->arrive_and_wait();
    take(wanted);
  });
  const pthread_t handle = thread.native_handle();
  thread.detach();
  return handle;
}

int main(int, char** argv) {
  const bool in_pairs = strcmp(argv[1], "pairs") == 0;
  const auto hang = [&](const char* name, const std::function<Lock()>& make_lock) {
    const Lock first = make_lock();
    const Lock second = in_pairs ? make_lock() : first;
    auto* all_hold = new std::latch(in_pairs ? 2 : 1);
    if (in_pairs) start(name, second, first, all_hold);
    return start(name, first, second, all_hold);
  };
  take([] {});
  const pthread_t normal = hang("normal", with(pthread_mutexattr_settype, PTHREAD_MUTEX_NORMAL));
  hang("adaptive", with(pthread_mutexattr_settype, PTHREAD_MUTEX_ADAPTIVE_NP));
  hang("robust", with(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST));
  hang("inheriting", with(pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT));
  hang("shared", with(pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED));
  hang("timed", timed);
  if (in_pairs) {
    hang("recursive", with(pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE));
    hang("checking", with(pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK));
    hang("inherited", with(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST, true));
    hang("written", written);
  } else {
    start("semaphore", [] {}, wait_for_semaphore, new std::latch(1));
  }
  std::this_thread::sleep_for(std::chrono::seconds(2));
  signal(SIGUSR1, [](int) { exit(0); });  // NOLINT(bugprone-signal-handler)
  pthread_kill(normal, SIGUSR1);
  pause();
}
