// The sampling handler runs with all signals blocked. A thread that is found there is not one that blocks the signal,
// and is not sampled from outside, which would show the handler. These threads spend most of their time with its mask.
// REQUIRES: perf
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=90 ./a.out && %{judge} work.pb
// EXPECT: ms("like_a_slow_handler") > 400 and ms("nexus::probe::handle_signal") == 0
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "collector.h"

OWN_FRAME void like_a_slow_handler(double ms) {
  const uint64_t all = ~uint64_t{0};
  uint64_t before = 0;
  REQUIRE(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all) == 0);
  burn(ms);
  REQUIRE(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof all) == 0);
}

[[nexus::profile]] void work() {
  for (int i = 0; i < 20; ++i) {
    std::thread([] {
      for (const double end = thread_ms() + 40; thread_ms() < end;) like_a_slow_handler(0.5);
    }).join();
    REQUIRE(!collector_has_rings());
  }
  // The census may also meet the handler after a long silence, such as a system call's. At this rate, 90 ms are long.
  for (int i = 0; i < 8; ++i) {
    like_a_slow_handler(120);
    burn(20);
    REQUIRE(!collector_has_rings());
  }
}

int main() { work(); }
