// A thread that blocks every signal is followed to a CPU that the program could not use when its sampling began.
// REQUIRES: perf, two-cpus
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} serve.pb
// EXPECT: near(ms("before") + ms("after") + ms("[unsampled]"), cpu, 0.05)
// EXPECT: ms("before") < 1.05 * first and ms("after") > 0.6 * second
#include <sched.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdint>
#include <thread>

#include "truth.h"

cpu_set_t allowed;

void move_to_next_cpu() {
  static int cpu = 0;
  while (!CPU_ISSET(cpu, &allowed)) ++cpu;
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  ++cpu;
  REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0);
}

OWN_FRAME void before() { tell("first", burn(300)); }
OWN_FRAME void after() { tell("second", burn(500)); }

[[nexus::profile]] void serve() {
  std::thread([] {
    // glibc's own function would leave its reserved signals out.
    const uint64_t all = UINT64_MAX;
    REQUIRE(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, nullptr, sizeof all) == 0);
    before();
    move_to_next_cpu();
    after();
    tell("cpu", thread_ms());
  }).join();
}

int main() {
  REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  move_to_next_cpu();
  serve();
}
