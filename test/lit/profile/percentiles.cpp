// Each call's duration lies between what it measures from within and what its caller measures.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=first_write=async ./a.out > truth
// RUN: %{judge} timed.pb
// EXPECT: p50_within * 0.98 <= stat("p50_ns") <= p50_around * 1.02
// EXPECT: p90_within * 0.98 <= stat("p90_ns") <= p90_around * 1.02
// EXPECT: p99_within * 0.98 <= stat("p99_ns") <= p99_around * 1.02
// EXPECT: min_within * 0.999 <= stat("min_ns") <= min_around * 1.001
// EXPECT: max_within * 0.999 <= stat("max_ns") <= max_around * 1.001
// RUN: go tool pprof -comments untimed.pb | FileCheck %s
// CHECK: {{^}}calls=1000 function=untimed{{$}}
// CHECK: {{^}}rate_hz={{[0-9]+}} lost=0{{$}}
#include <algorithm>
#include <string>
#include <vector>

#include "truth.h"

[[nexus::profile]] double timed(long rounds) {
  const double start = wall_ms();
  spin(rounds);
  return wall_ms() - start;
}

[[nexus::profile("timing=off")]] void untimed() { spin(1); }

void tell_ranks(std::vector<double> times, const std::string& ending) {
  std::ranges::sort(times);
  for (const auto& [name, rank] :
       {std::pair("min", 1), {"p50", 500}, {"p90", 900}, {"p99", 990}, {"max", 1000}}) {
    tell((name + ending).c_str(), times[rank - 1] * 1e6);
  }
}

int main() {
  std::vector<double> within;
  std::vector<double> around;
  for (long i = 1; i <= 1000; ++i) {
    const double start = wall_ms();
    within.push_back(timed(20'000 + (i * i)));
    around.push_back(wall_ms() - start);
    untimed();
  }
  tell_ranks(within, "_within");
  tell_ranks(around, "_around");
}
