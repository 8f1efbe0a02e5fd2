// Durations that are 16 times each other want the same place in a tally, and are all counted.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=first_write=async ./a.out > truth && %{judge} timed.pb
// EXPECT: p50_within * 0.98 <= stat("p50_ns") <= p50_around * 1.02
// EXPECT: p90_within * 0.98 <= stat("p90_ns") <= p90_around * 1.02
#include <algorithm>
#include <vector>

#include "truth.h"

[[nexus::profile]] double timed(double ms) {
  const double start = wall_ms();
  while (wall_ms() - start < ms) spin(10);
  return wall_ms() - start;
}

int main() {
  std::vector<double> within;
  std::vector<double> around;
  // The short ones come first and fill every place; most of the calls then have to spill.
  for (int i = 0; i < 2000; ++i) {
    const double start = wall_ms();
    within.push_back(timed(i < 800 ? 0.004 + (0.06 * (i * i) / (800 * 800)) : 0.07 + (0.0004 * (i - 800))));
    around.push_back(wall_ms() - start);
  }
  std::ranges::sort(within);
  std::ranges::sort(around);
  tell("p50_within", within[999] * 1e6);
  tell("p50_around", around[999] * 1e6);
  tell("p90_within", within[1799] * 1e6);
  tell("p90_around", around[1799] * 1e6);
}
