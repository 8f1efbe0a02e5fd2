// Kernel time with signals blocked is not the next function's, even if the first signal after it is a perf sample.
// RUN: %{cxx} -O2 %s %{link}
// RUN: %if perf-in-kernel %{ for ms in 300 315 330 345; do ./a.out $ms > truth && %{judge} work.pb || exit; done %}
// EXPECT: ms("afterwards") < after + 12 and ms("*read < work") > 0.6 * kernel and near(ms(), 22 + kernel + after, 0.1)
// Without perf events nothing can see that time.
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out 300 > truth && %{judge} work.pb UNSEEN
// UNSEEN: ms("afterwards") < after + 12 and near(ms("[unsampled]"), kernel, 0.1)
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
  const double kernel = repeat_for(ms, [&] { REQUIRE(read(zeros, buffer, sizeof buffer) > 0); });
  mask_all_signals(SIG_UNBLOCK);
  tell("after", afterwards());
  tell("kernel", kernel);
}

int main(int /*argc*/, char** argv) { work(strtod(argv[1], nullptr)); }
