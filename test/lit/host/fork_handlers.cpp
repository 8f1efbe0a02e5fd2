// The program's fork handlers see its own signal mask, and may take a lock under which a first call is made.
// RUN: g++ -O2 -shared -fPIC -DLIBRARY %{includes} %s -o liblocked.so
// RUN: %{cxx} -O2 %s %{link} -L. -llocked -Wl,-rpath,$PWD
// RUN: %{await} ./a.out && %{calls} under_lock.pb | grep -x '1 under_lock'
#include <pthread.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "truth.h"

void call_when_a_fork_waits(void (*function)());
void await_lock_holder();

#ifdef LIBRARY
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
std::atomic<bool> is_held = false;
std::atomic<bool> fork_waits = false;

void prepare() {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  REQUIRE(sigismember(&mask, SIGCHLD) == 0);
  fork_waits = true;
  pthread_mutex_lock(&mutex);
}

void release() { pthread_mutex_unlock(&mutex); }

// These are registered before the runtime's, and so prepare() runs after the runtime's does.
[[gnu::constructor]] void register_handlers() { pthread_atfork(prepare, release, release); }

void call_when_a_fork_waits(void (*function)()) {
  pthread_mutex_lock(&mutex);
  is_held = true;
  while (!fork_waits) usleep(1000);
  function();
  release();
}

void await_lock_holder() {
  while (!is_held) usleep(1000);
}
#else
[[nexus::profile]] void under_lock() { spin(100); }

int main() {
  alarm(60);
  const std::jthread holder(call_when_a_fork_waits, under_lock);
  await_lock_holder();
  if (fork() == 0) _exit(0);
  wait(nullptr);
}
#endif
