// A handler may have interrupted malloc, so a first call there allocates nothing. Its sleep is seen all the same.
// RUN: %{cxx} -O2 -fno-builtin %s %{link} && ./a.out > truth && %{judge} work.pb
// EXPECT: stat("calls") == 1 and near(ms("*nanosleep*", state="blocked"), slept, 0.1)
#include <csignal>

#include "truth.h"

extern "C" void* __libc_malloc(size_t size);
extern "C" void* __libc_calloc(size_t nmemb, size_t size);

volatile sig_atomic_t in_handler = 0;

extern "C" void* malloc(size_t size) {
  REQUIRE(in_handler == 0);
  return __libc_malloc(size);
}
extern "C" void* calloc(size_t nmemb, size_t size) {
  REQUIRE(in_handler == 0);
  return __libc_calloc(nmemb, size);
}

[[nexus::profile("clock=wall")]] void work() {
  const double start = wall_ms();
  usleep(500'000);
  tell("slept", wall_ms() - start);
}

int main() {
  signal(SIGUSR1, [](int) {
    in_handler = 1;
    work();
    in_handler = 0;
  });
  printf("ready=1\n");
  raise(SIGUSR1);
}
