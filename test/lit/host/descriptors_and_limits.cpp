// RUN: %{cxx} -O2 %s %{link}
// The program closes every descriptor and opens others. Nexus has none, and takes none.
// RUN: ./a.out reopen && %{judge} work.pb && not test -s reused
// RUN: NEXUS_OPTIONS='clock=wall trace_file=trace.txt' ./a.out reopen && %{judge} work.pb && not test -s reused
// EXPECT: ms() > 85
// RUN: (ulimit -n 256 && ./a.out crowd) && %{judge} work.pb && %{calls} each.pb | grep -x '2000 each'
// RUN: (ulimit -i 2 && ./a.out plain 2>&1) | grep 'raise ulimit -i'
// The program can still have timers of its own. The limit counts all of a user's processes.
// RUN: (ulimit -i 1000 && ./a.out crowd 2>&1) | grep 'raise ulimit -i'
// RUN: (ulimit -v 400000 && ./a.out plain) && %{judge} work.pb
// RUN: (ulimit -f 100 && ./a.out plain 2>&1) | grep 'nothing is recorded'
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <string_view>

#include "truth.h"

constexpr int kCrowd = 2000;
pthread_barrier_t barrier;

[[nexus::profile]] [[nexus::trace("none")]] void each() { pthread_barrier_wait(&barrier); }

void reopen_descriptors() {
  closefrom(3);
  for (int expected = 3; expected < 40; ++expected) {
    REQUIRE(open("reused", O_WRONLY | O_CREAT | O_APPEND, 0600) == expected);
    burn(0.1);
    usleep(100);
  }
}

void gather_crowd() {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 17);
  pthread_barrier_init(&barrier, nullptr, kCrowd + 1);
  static pthread_t threads[kCrowd];
  const auto start = [](void*) -> void* { return each(), nullptr; };
  for (pthread_t& thread : threads) REQUIRE(pthread_create(&thread, &small, start, nullptr) == 0);
  usleep(300'000);
  timer_t timer{};
  REQUIRE(timer_create(CLOCK_MONOTONIC, nullptr, &timer) == 0 && open("/dev/null", O_RDONLY) >= 0);
  pthread_barrier_wait(&barrier);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

[[nexus::profile]] [[nexus::trace]] void work(std::string_view how) {
  for (int i = 0; how == "reopen" && i < 5; ++i) reopen_descriptors();
  burn(100);
  if (how == "crowd") gather_crowd();
}

int main(int /*argc*/, char** argv) { work(argv[1]); }
