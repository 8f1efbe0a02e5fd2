// `top` tells how time grows with size, and `diff` compares two runs by a label's values.
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out 1 && mv work.pb base.pb && ./a.out 4
// RUN: nexus top --slowest base.pb | FileCheck %s --implicit-check-not='constant grows'
// CHECK:      quadratic grows as size^{{1.9|2.0|2.1}}, for sizes from 32 to 1,024
// CHECK:      linear grows as size^{{0.9|1.0|1.1}}, for sizes from 32 to 1,024
// CHECK:      slowest start size function thread labels
// CHECK:      s route a.out path=/

// RUN: nexus diff base.pb work.pb --by path | FileCheck %s --check-prefix=TABLE
// TABLE:      | Function | `path` | Measure | Base | New | Change |
// TABLE-NEXT: |--
// TABLE-NEXT: | `route` | `/slower` | calls | 3 | 12 | +300.0% |
// RUN: not nexus diff base.pb work.pb --json --mine --by path --fail-above calls=50% > diff.json
// RUN: nexus top --json base.pb > top.json && %{python} %S/Inputs/check_json.py
// RUN: not nexus diff base.pb work.pb --by pat 2>&1 | grep "did you mean 'path'"
#include <cstring>
#include <initializer_list>

#include "truth.h"

// The time of a chain of multiplications hardly depends on what else the core does.
[[gnu::always_inline]] inline void multiply(long times) {
  for (unsigned long product = 3; times-- > 0;) asm volatile("" : "+r"(product *= product));
}

[[nexus::profile("work.pb", "size=n")]] void quadratic(long n) { multiply(n * n); }
[[nexus::profile("work.pb", "size=n")]] void linear(long n) { multiply(n * 100); }
[[nexus::profile("work.pb", "size=n")]] void constant(long n) { multiply(20'000); }

char bytes[1 << 16];
[[nexus::profile("work.pb", "label=path")]] void route(const char* path) {
  repeat_for(15, [&] {
    for (int i = 0; i < 100; ++i) asm volatile("" : : "r"(memset(bytes, path[0], sizeof bytes)) : "memory");
  });
}

int main(int /*argc*/, char** argv) {
  quadratic(0);
  for (int round = 0; round < 25; ++round) {
    for (long n = 32; n <= 1024; n *= 2) {
      for (const auto function : {quadratic, linear, constant}) function(n);
    }
  }
  for (int i = 0; i < 3; ++i) route("/same");
  for (int i = 0; i < 3 * (argv[1][0] - '0'); ++i) route("/slower");
}
