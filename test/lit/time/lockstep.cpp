// A loop that keeps step with the nominal period by the wall clock. It runs for long enough that hz=auto lowers the
// rate, which must change neither the total nor the proportion of counts to time.
// REQUIRES: perf
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth 2> said && %{judge} lockstep.pb
// EXPECT: abs(share("first_quarter") - first / (first + rest)) <= 0.04
// EXPECT: near(ms(), first + rest, 0.01) and near(count(), ms(), 0.03) and 400 < stat("rate_hz") < 850
//
// The line at exit gives the number of samples that `top` does.
// RUN: nexus top lockstep.pb | tr -d , | grep -q "cpu $(grep -o '[0-9]* samples' said) at"
#include <cmath>

#include "truth.h"

OWN_FRAME void first_quarter() {
  while (std::fmod(wall_ms(), 1) < 0.25) spin(100);
}
OWN_FRAME void the_rest() {
  while (std::fmod(wall_ms(), 1) >= 0.25) spin(100);
}

// On a busy machine the samples of one time slice all meet the same phase, so it takes many slices.
[[nexus::profile]] void lockstep() {
  double first = 0;
  double rest = 0;
  for (double start = thread_ms(); first + rest < 8000;) {
    first_quarter();
    const double middle = thread_ms();
    the_rest();
    first += middle - start;
    start = thread_ms();
    rest += start - middle;
  }
  tell("first", first);
  tell("rest", rest);
}

int main() { lockstep(); }
