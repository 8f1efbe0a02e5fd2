// The line at exit has each flaw of over 2%, with its share, its cause and its remedy.
// RUN: %{cxx} -O2 %s %{link} && ./a.out clean 2>&1 | FileCheck %s --check-prefix=CLEAN
// CLEAN: work.pb: 1 call
// CLEAN-NOT: % is
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out blocks 2>&1 | FileCheck %s --check-prefix=UNSAMPLED
// UNSAMPLED: {{[0-9.]+}}% is [unsampled]: some threads block signal 32; unblock it
// RUN: NEXUS_OPTIONS=hz=20000 ./a.out stops 2> said > truth && FileCheck %s --check-prefix=LOST < said && %{judge} work.pb
// LOST: {{[0-9.]+}}% is [lost]: the collector fell behind; lower hz
// EXPECT: near(ms(), cpu, 0.05) and stat("lost") > 0
// RUN: cp a.out stripped && strip stripped && ./stripped calls 2>&1 | FileCheck %s --check-prefix=UNNAMED
// UNNAMED: {{[0-9.]+}}% is unnamed: {{.*}}/stripped has no symbols for it; install its debug package
// RUN: clang++ -O2 -DBARE -fomit-frame-pointer -fno-asynchronous-unwind-tables -fno-exceptions -shared -fPIC %s -o libbare.so
// RUN: %{cxx} -O2 -DUSES_BARE %s ./libbare.so %{link} && ./a.out bare 2>&1 | FileCheck %s --check-prefix=INCOMPLETE
// INCOMPLETE: {{[0-9.]+}}% is [incomplete]: some code has neither unwind tables nor frame pointers; build it with
// REQUIRES: x86_64
#ifdef BARE
// Its instructions do not tell where its return address is, since the stack pointer comes back from a register.
void bare() {
  asm volatile(
      "mov %%rsp, %%rdx; sub $256, %%rsp; mov $1, %%rbp; mov $10000000, %%ecx;"
      "1: dec %%ecx; jnz 1b; mov %%rdx, %%rsp"
      :
      :
      : "rbp", "rcx", "rdx");
}
#else
#include <csignal>
#include <string_view>

#include "collector.h"
#include "deaf.h"

#ifdef USES_BARE
void bare();
#else
void bare() {}
#endif

OWN_FRAME void deep(int depth) { depth == 0 ? (void)burn(1000) : deep(depth - 1); }

OWN_FRAME void callee() { burn(200); }

[[nexus::profile]] void work(std::string_view how) {
  const double start = thread_ms();
  burn(200);
  if (how == "blocks") mask_all_signals(SIG_BLOCK), burn(200);
  if (how == "calls") callee();
  if (how == "bare") repeat_for(200, bare);
  if (how == "stops") {
    kill(collector_pid(), SIGSTOP);
    deep(240);
    kill(collector_pid(), SIGCONT);
    burn(200);
  }
  tell("cpu", thread_ms() - start);
}

int main(int /*argc*/, char** argv) { work(argv[1]); }
#endif
