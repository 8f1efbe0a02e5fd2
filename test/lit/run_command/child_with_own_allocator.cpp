// The allocator is still locked when the runtime hears of a fork, so nothing may allocate there.
// RUN: g++ -O2 %{includes} %s -o parent && nexus run --wall -o out.pb ./parent
#include <pthread.h>
#include <sys/wait.h>

#include <csignal>

#include "truth.h"

extern "C" void* libc_calloc(size_t, size_t) __asm__("__libc_calloc");

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
void release() { pthread_mutex_unlock(&mutex); }
void take() { pthread_mutex_lock(&mutex); }

extern "C" void* calloc(size_t nmemb, size_t size) {
  REQUIRE(pthread_mutex_trylock(&mutex) == 0);
  release();
  return libc_calloc(nmemb, size);
}

int main() {
  pthread_atfork(take, release, release);
  if (fork() == 0) _exit(0);
  int status = 1;
  REQUIRE(wait(&status) > 0 && status == 0);
}
