// A program with one thread keeps one, for the kernel and for libc, whatever is recorded.
// RUN: %{cxx} -O2 %s %{link} && clang++ -O2 -w %{includes} %s -o plain
// RUN: for options in '' locks=on listen=unix:socket 'threads=all sampler=timer'; do \
// RUN:   NEXUS_OPTIONS=$options %{unprivileged} ./a.out > truth && %{judge} wait.pb || exit; done
// RUN: nexus run --wall -o whole.pb ./plain > truth && %{judge} whole.pb
// EXPECT: near(ms("*nanosleep* < doze", state="blocked"), slept, 0.1)
#include <sched.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>

#include "truth.h"

OWN_FRAME void doze() {
  const timespec pause{0, 300'000'000};
  const double start = wall_ms();
  REQUIRE(clock_nanosleep(CLOCK_MONOTONIC, 0, &pause, nullptr) == 0);
  tell("slept", wall_ms() - start);
}

// The kernel allows this only if no other thread or process shares the memory.
void require_one_thread() { REQUIRE(__libc_single_threaded != 0 && unshare(CLONE_THREAD | CLONE_VM) == 0); }

[[nexus::profile("wait.pb", "clock=wall")]] void serve() {
  require_one_thread();
  doze();
  const pid_t child = fork();
  require_one_thread();
  if (child == 0) _exit(0);
  int status = 1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

int main() { serve(); }
