// The hooks on waits and wakes change nothing: no result, no errno, no cancellation, and no sanitizer's verdict.
// REQUIRES: compiler-rt
// DEFINE: %{check} = NEXUS_OPTIONS='quiet hz=5000' ./a.out 2> said && not test -s said
// EXPECT: ms("[woken by]", "hands_over") > 10
// RUN: %{cxx} -O1 %s %{link} && NEXUS_OPTIONS=profile=off ./a.out && %{check} && %{judge} all.pb
// RUN: NEXUS_OPTIONS='quiet sampler=timer' ./a.out && %{judge} all.pb
// RUN: NEXUS_OPTIONS=collector=/nowhere ./a.out 2> said
// RUN: %{cxx} -O1 -DSANITIZED %s %{build}/lib/libnexus_rt.a -static && NEXUS_OPTIONS=quiet ./a.out && %{calls} all.pb | grep -x "1 all"
// RUN: %{cxx} -O1 -DSANITIZED -fsanitize=address,undefined %s %{link} && %{check} && %{judge} all.pb
// RUN: %{cxx} -O1 -DSANITIZED -fsanitize=thread %s %{link} && %{check}
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "truth.h"

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
sem_t semaphore;
int turn;

pthread_t start(void* (*function)(void*), void* argument = nullptr) {
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, nullptr, function, argument) == 0);
  return thread;
}

void* result_of(pthread_t thread) {
  void* result = nullptr;
  REQUIRE(pthread_join(thread, &result) == 0);
  return result;
}

// The first turns are long enough for a look, and the rest are as quick as they can be.
void* take_turns(void* parity) {
  for (int own = parity != nullptr ? 1 : 0; own < 400; own += 2) {
    if (own < 10 && own % 2 == 1) usleep(10'000);
    pthread_mutex_lock(&mutex);
    errno = EDOM;
    while (turn != own) REQUIRE(pthread_cond_wait(&condition, &mutex) == 0);
    ++turn;
    REQUIRE((own % 4 < 2 ? pthread_cond_signal : pthread_cond_broadcast)(&condition) == 0 && errno == EDOM);
    pthread_mutex_unlock(&mutex);
  }
  return parity;
}

OWN_FRAME void hands_over() {
  turn = 0;
  const pthread_t other = start(take_turns, &turn);
  take_turns(nullptr);
  REQUIRE(result_of(other) == &turn);
}

void fails_as_before() {
  const timespec past{1, 0};
  const timespec wrong{1, -1};
  pthread_mutex_lock(&mutex);
  REQUIRE(pthread_cond_timedwait(&condition, &mutex, &past) == ETIMEDOUT);
  REQUIRE(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &wrong) == EINVAL);
  pthread_mutex_unlock(&mutex);
  REQUIRE(sem_timedwait(&semaphore, &past) == -1 && errno == ETIMEDOUT);
  REQUIRE(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &wrong) == -1 && errno == EINVAL);
  int word = 0;
  const timespec brief{0, 5'000'000};
  REQUIRE(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &brief) == -1 && errno == ETIMEDOUT);
  REQUIRE(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, nullptr) == -1 && errno == EAGAIN);
  REQUIRE(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, 8) == -1 && errno == EFAULT);
  REQUIRE(syscall(SYS_futex, nullptr, FUTEX_WAIT_PRIVATE, 0, nullptr) == -1 && errno == EFAULT);
  REQUIRE(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1) == 0);
#ifndef SANITIZED
  REQUIRE(pthread_join(pthread_self(), nullptr) == EDEADLK);
#endif
}

// The cancellation unwinds through the hook, and runs the destructor with the mutex locked.
void is_cancelled() {
  static bool was_unwound;
  const pthread_t waiter = start([](void*) -> void* {
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push([](void*) { was_unwound = pthread_mutex_unlock(&mutex) == 0; }, nullptr);
    for (;;) pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(0);
  });
  usleep(20'000);
  REQUIRE(pthread_cancel(waiter) == 0 && result_of(waiter) == PTHREAD_CANCELED && was_unwound);
}

// A handler interrupts a wait for the semaphore, and posts it.
void is_interrupted() {
  struct sigaction action{};
  action.sa_handler = [](int) { sem_post(&semaphore); };
  const itimerval soon{{}, {0, 20'000}};
  REQUIRE(sigaction(SIGALRM, &action, nullptr) == 0 && setitimer(ITIMER_REAL, &soon, nullptr) == 0);
  if (sem_wait(&semaphore) != 0) REQUIRE(errno == EINTR && sem_wait(&semaphore) == 0);
}

#ifndef SANITIZED
// The child inherits the count of a waiter that it does not have.
void forks_beside_a_waiter() {
  const pthread_t waiter = start([](void*) -> void* { return sem_wait(&semaphore) == 0 ? &turn : nullptr; });
  usleep(20'000);
  const pid_t child = fork();
  if (child == 0) {
    REQUIRE(sem_post(&semaphore) == 0 && sem_wait(&semaphore) == 0);
    hands_over();
    _exit(0);
  }
  int status = 1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  REQUIRE(sem_post(&semaphore) == 0 && result_of(waiter) == &turn);
}
#endif

#if defined(__x86_64__) && !defined(SANITIZED)
// The condition variable of old programs is one pointer, and must reach the functions of its own version.
extern "C" int old_timed_wait(void*, pthread_mutex_t*, const timespec*);
extern "C" int old_signal(void*);
asm(".symver old_timed_wait, pthread_cond_timedwait@GLIBC_2.2.5");
asm(".symver old_signal, pthread_cond_signal@GLIBC_2.2.5");

void keeps_old_versions() {
  static void* old_condition[8];
  const timespec past{1, 0};
  pthread_mutex_lock(&mutex);
  REQUIRE(old_signal(old_condition) == 0 && old_condition[0] != nullptr);
  REQUIRE(old_timed_wait(old_condition, &mutex, &past) == ETIMEDOUT);
  pthread_mutex_unlock(&mutex);
  for (int word = 1; word < 8; ++word) REQUIRE(old_condition[word] == nullptr);
}
#else
void keeps_old_versions() {}
#endif

[[nexus::profile("waits=on")]] void all() {
  hands_over();
  fails_as_before();
  is_cancelled();
  is_interrupted();
  keeps_old_versions();
#ifndef SANITIZED
  forks_beside_a_waiter();
#endif
}

int main() {
  sem_init(&semaphore, 0, 0);
  all();
}
