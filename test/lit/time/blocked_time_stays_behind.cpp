// Kernel time with signals blocked is not the next function's, even if the first signal after it is a perf sample.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for ms in 300 315 330 345; do ./a.out $ms > truth && %{judge} work.pb || exit; done
// EXPECT: ms("afterwards") < after + 12 and ms("[unsampled]") + ms("*read < work") > 100
#include <fcntl.h>

#include <csignal>

#include "deaf.h"

OWN_FRAME double afterwards() { return burn(60); }

[[nexus::profile]] void work(double ms) {
  static char buffer[1 << 20];
  const int zeros = open("/dev/zero", O_RDONLY);
  burn(20);
  mask_all_signals(SIG_BLOCK);
  // A perf event fires only in user code, and most likely before the next tick.
  burn(2);
  repeat_for(ms, [&] { REQUIRE(read(zeros, buffer, sizeof buffer) > 0); });
  mask_all_signals(SIG_UNBLOCK);
  tell("after", afterwards());
}

int main(int /*argc*/, char** argv) { work(strtod(argv[1], nullptr)); }
