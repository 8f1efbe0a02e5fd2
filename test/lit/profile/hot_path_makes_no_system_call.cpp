// Any system call would kill the thread, once it has made its first calls.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=trace_file=trace.txt ./a.out
// RUN: %{calls} outer.pb inner.pb | FileCheck %s
// CHECK: 10001 inner
// CHECK: 10001 outer
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "deaf.h"

[[nexus::profile("timing=off")]] [[nexus::trace]] void inner(int depth) {
  if (depth > 0) inner(depth - 1);
  spin(1);
}
[[nexus::profile]] void outer() { inner(1); }

std::atomic<bool> done = false;

void call_in_silence() {
  outer();
  mask_all_signals(SIG_BLOCK);
  sock_filter kill_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
  const sock_fprog filter{1, &kill_all};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  for (int i = 0; i < 10'000; ++i) outer();
  for (;;) done = true;
}

int main() {
  std::thread(call_in_silence).detach();
  while (!done) usleep(1000);
}
