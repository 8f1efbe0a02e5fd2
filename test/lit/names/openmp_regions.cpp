// Each parallel region is a function of its own, named after the line of its pragma.
// REQUIRES: openmp
// RUN: %{cxx} -O2 -g -fopenmp %s %{link} && ./a.out > truth && %{judge} step.pb
// RUN: g++ -O2 -g -fopenmp %{includes} -w %s -o gcc.out && nexus run -o gcc.pb ./gcc.out > truth
// RUN: %{judge} gcc.pb
// EXPECT: near(ms(f"sim::step::omp_region@{first:.0f}"), 180, 0.2)
// EXPECT: near(ms(f"sim::step::omp_region@{first + 2:.0f}"), 60, 0.3) and ms("sim::step::* < sim::step::*") == 0
// Without lines, the compiler's numbers keep them apart.
// RUN: strip --strip-debug gcc.out && nexus run -o gcc.pb ./gcc.out && %{judge} gcc.pb BARE
// BARE: ms("sim::step::omp_region.0") > 2 * ms("sim::step::omp_region.1") > 0
#include "truth.h"

namespace sim {
[[nexus::profile]] OWN_FRAME void step() {
  tell("first", __LINE__ + 1);
#pragma omp parallel num_threads(2)
  burn(90);
#pragma omp parallel num_threads(2)
  burn(30);
}
}  // namespace sim

int main() { sim::step(); }
