// A filter that the program installs kills it for any call that it does not list. Nexus makes none of those.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do for how in strict narrow wide; do \
// RUN:   NEXUS_OPTIONS="sampler=$sampler quiet" %{await} ./a.out $how > truth && %{judge} work.pb || exit; done; done
// EXPECT: stat("calls") == 3 and ms("before") > 25
// A filter that allows what a sample needs ends no samples.
// RUN: %{judge} work.pb WIDE
// WIDE: ms("confined") > 0.5 * (ms() - ms("before"))
// RUN: rm work.pb && ./a.out first 2>&1 | FileCheck %s && test ! -e work.pb
// CHECK: nothing is recorded, as the program's seccomp filter forbids starting a collector
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <cstddef>
#include <string_view>
#include <vector>

#include "truth.h"

void allow_only(const std::vector<unsigned>& numbers) {
  std::vector<sock_filter> steps = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned number : numbers) {
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS));
  const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
}

OWN_FRAME void before() { burn(50); }
OWN_FRAME void confined() { spin(200'000'000); }

// The strict mode forbids reading the CPU's counter too.
[[nexus::profile("timing=off")]] void work(void (*step)()) { step(); }

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  if (how != "first") work(before);
  if (how == "strict") REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
  if (how == "narrow") allow_only({SYS_exit_group});
  if (how == "first") allow_only({SYS_exit_group, SYS_writev, SYS_mmap, SYS_getpid, SYS_gettid, SYS_getcwd});
  if (how == "wide")
    allow_only({SYS_exit_group, SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_clock_gettime, SYS_timer_settime});
  work(confined);
  work(confined);
  if (how == "strict") syscall(SYS_exit, 0);
}
