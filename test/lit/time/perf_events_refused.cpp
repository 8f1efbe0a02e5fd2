// As in a container: the total is still right, threads made in the call are found, and the real rate is told.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms(), total, 0.05) and near(ms("own"), 500, 0.05) and near(ms("helper"), 1000, 0.15)
// EXPECT: near(stat("rate_hz"), tick_hz * ticked / total, 0.1)
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <cerrno>
#include <thread>

#include "truth.h"

OWN_FRAME void own() { burn(500); }
OWN_FRAME void helper() { burn(500); }

// A tick's length for each tick that met the process. On a busy machine that can be far from its CPU time.
double ticked_ms() {
  constexpr clockid_t kOwnProfilingClock = -8;
  return clock_ms(kOwnProfilingClock);
}

[[nexus::profile]] void work() {
  const double start = process_ms();
  const double ticked_before = ticked_ms();
  {
    const std::jthread beside(helper);
    own();
  }
  // No thread that Nexus knows is running while this one does.
  std::thread(helper).join();
  tell("ticked", ticked_ms() - ticked_before);
  tell("total", process_ms() - start);
}

int main() {
  sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                         BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                         BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{4, steps};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  tell("tick_hz", 1e9 / static_cast<double>(tick.tv_nsec));
  work();
}
