// The collector knows the sampling handler by its mask, which has both of glibc's signals. A thread that takes a stack of
// its work has that mask too, or it would pass for one that blocks the sampling signal.
// REQUIRES: strace
// RUN: %{cxx} -O2 -fplugin-arg-nexus-count %s %{link} && strace -o calls -e rt_sigprocmask,close ./a.out
// RUN: FileCheck %s < calls
// CHECK: close(-2)
// The brackets hold the signals that stay unblocked. Those of glibc would show as RTMIN and RT_1.
// CHECK: rt_sigprocmask(SIG_BLOCK, ~[{{([A-QS-Z][A-Z12]*( [A-QS-Z][A-Z12]*)*)?}}],
// CHECK: close(-3)
#include <nexus/abi.h>
#include <unistd.h>

[[nexus::profile]] void work() {
  close(-2);
  nexus_work_sample();
  close(-3);
}

int main() { work(); }
