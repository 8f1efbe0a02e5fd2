// A timeout that jumps out of the middle of Nexus's enter or exit costs at most that one call.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} small.pb
// EXPECT: abs(stat("calls") - calls) <= 2000
#include <sys/time.h>

#include <csetjmp>
#include <csignal>

#include "truth.h"

sigjmp_buf target;
volatile long calls = 0;
volatile long jumps = 0;

[[nexus::profile]] void small() { calls = calls + 1; }

int main() {
  small();
  signal(SIGALRM, [](int) { siglongjmp(target, 1); });
  if (sigsetjmp(target, 1) == 0) {
    const itimerval often{{0, 200}, {0, 200}};
    setitimer(ITIMER_REAL, &often, nullptr);
  }
  jumps = jumps + 1;
  while (jumps < 2000) small();
  signal(SIGALRM, SIG_IGN);
  for (int i = 0; i < 100'000; ++i) small();
  tell("calls", static_cast<double>(calls));
}
