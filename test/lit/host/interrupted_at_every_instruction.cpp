// A signal handler that makes calls of its own may come between any two instructions of enter and exit. The CPU's trap
// flag raises the signal: after each instruction alone, after each few in a row, and after all from there on.
// REQUIRES: x86_64
// DEFINE: %{run} = for modes in "trace=timestamp" "trace=emit timing=off"; do \
// DEFINE:   NEXUS_OPTIONS="trace_file=t.log $modes" ./a.out > truth && %{judge} calls.pb && \
// DEFINE:   %{check_trace} t.log | cat truth - | FileCheck %s || exit; done
// RUN: %{cxx} -O2 -fplugin-arg-nexus-debug=verify %s %{link} && %{run}
// RUN: g++ -std=c++20 -O2 -DBY_SCOPE %{includes} %s %{link} && %{run}
// Code that is optimised for size takes the same steps inside the runtime.
// RUN: %{cxx} -Os %s %{link} && %{run}

// A handler that jumps out at any instruction costs at most the call that it has interrupted.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=trace_file=t.log ./a.out jump > truth && %{judge} calls.pb JUMP
// RUN: %{check_trace} t.log | cat truth - | FileCheck %s --check-prefix=JUMPED
// JUMP: stat("calls", "in_handler") == handler_calls and 0 <= stat("calls", "stepped") - stepped_calls <= jumps > 100
// JUMPED: handler_calls=[[#HANDLER:]]
// JUMPED: calls=[[#HANDLER]] {{.*}} function=in_handler
// JUMPED: open=0 threads=1 max_depth=3

// EXPECT: stat("calls", "stepped") == stepped_calls and stat("calls", "in_handler") == handler_calls and longest > 100
// CHECK: stepped_calls=[[#STEPPED:]]
// CHECK: handler_calls=[[#HANDLER:]]
// CHECK: calls=[[#HANDLER]] {{.*}} function=in_handler
// CHECK: calls=[[#STEPPED]] {{.*}} function=stepped
// CHECK: open=0 threads=1 max_depth=3
#include <nexus/nexus.h>
#include <ucontext.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstring>

#include "truth.h"

#ifdef BY_SCOPE
#define POINT(name)                  \
  [[gnu::noinline]] void name() {    \
    NEXUS_PROFILE_SCOPE("calls.pb"); \
    NEXUS_TRACE_SCOPE(#name);        \
    name##_calls = name##_calls + 1; \
  }
#else
#define POINT(name) \
  [[nexus::profile("calls.pb"), nexus::trace]] void name() { name##_calls = name##_calls + 1; }
#endif

constexpr greg_t kTrapFlag = 0x100;
constexpr int kMostSteps = 400;

volatile long stepped_calls = 0;
volatile long in_handler_calls = 0;
volatile int step = 0;
volatile int first_step = 0;
volatile int last_step = 0;
volatile bool is_stepping = false;
volatile bool should_jump = false;
volatile int jumps = 0;
sigjmp_buf landing;

POINT(stepped)
POINT(in_handler)

void on_trap(int /*signal*/, siginfo_t* /*info*/, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  step = step + 1;
  if (is_stepping && step >= first_step) {
    in_handler();
    if (should_jump) jumps = jumps + 1, siglongjmp(landing, 1);
  }
  // The runtime's system calls block signals, and a blocked trap is fatal.
  const bool meets_system_call =
      memcmp(reinterpret_cast<const void*>(registers[REG_RIP]), "\x0f\x05", 2) == 0;
  if (!is_stepping || step >= last_step || meets_system_call) registers[REG_EFL] &= ~kTrapFlag;
}

// Returns the number of steps that were taken.
OWN_FRAME int interrupt(int first, int last) {
  step = 0;
  first_step = first;
  last_step = last;
  is_stepping = true;
  if (sigsetjmp(landing, 1) == 0) {
    asm volatile("pushfq; orq %0, (%%rsp); popfq" : : "i"(kTrapFlag) : "memory", "cc");
    stepped();
  }
  is_stepping = false;
  // The calls after it must all count.
  for (int i = 0; i < 3; ++i) stepped();
  return step;
}

int main(int count, char** /*arguments*/) {
  should_jump = count > 1;
  NEXUS_TRACE_SCOPE("main");
  struct sigaction action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  // The first calls take system calls to set up.
  for (int i = 0; i < 20; ++i) stepped(), in_handler();

  int longest = 0;
  for (const int in_a_row : {kMostSteps, 1, 2, 3, 8}) {
    for (int first = 1; first <= kMostSteps; ++first) {
      const int steps = interrupt(first, first + in_a_row - 1);
      longest = std::max(longest, steps);
      if (steps < first && first > longest) break;
    }
  }
  printf("stepped_calls=%ld\nhandler_calls=%ld\nlongest=%d\njumps=%d\n", stepped_calls, in_handler_calls,
         longest, jumps);
}
