// RUN: for flags in -O0 "-O2 -g" "-O2 -flto=thin"; do \
// RUN:   %{cxx} $flags %s %{link} -fplugin-arg-nexus-trace='*' -fplugin-arg-nexus-skip-inlined \
// RUN:     -fplugin-arg-nexus-debug=verify,deterministic && \
// RUN:   NEXUS_OPTIONS=trace=emit ./a.out 2>&1 | FileCheck %s || exit; \
// RUN: done

// Dormant, a function keeps its tail calls: this recursion would overflow any stack.
// RUN: env NEXUS_OPTIONS=trace=none ./a.out deep

// It tests its point once, and calls nothing.
// RUN: %{cxx} -O2 -S %s -o - -fplugin-arg-nexus-trace='*' -fplugin-arg-nexus-skip-inlined \
// RUN:   | FileCheck %s --check-prefix=CODE
// CODE-LABEL: _Z7is_evenl:
// CODE: nexus.trace._Z7is_evenl.traced
// CODE-NOT: {{nexus_trace|nexus.trace.*rip|adrp}}
// CODE: End function
#include "both.h"

struct Large {
  long values[8];
};

[[gnu::noinline]] bool is_odd(long n);
[[gnu::noinline]] bool is_even(long n) { return n == 0 || is_odd(n - 1); }
bool is_odd(long n) { return n != 0 && is_even(n - 1); }

[[gnu::noinline]] Large makes(long a, long b, long c, long d, long e, long f, long g, long h) {
  return {{a, b, c, d, e, f, g, h}};
}
[[gnu::noinline]] inline void throws() { throw 1; }

// These cannot jump to a copy, so they are instrumented in place.
[[gnu::noinline]] long takes(Large large) { return large.values[7]; }
[[gnu::noinline]] int variadic(int first, ...) { return first; }
[[gnu::noinline]] void has_label() { asm volatile("only_once:"); }

int main(int count, char**) {
  if (count > 1) return is_even(count * 50'000'000L) ? 0 : 1;
  REQUIRE(is_odd(count) && takes(makes(1, 2, 3, 4, 5, 6, 7, count + 7)) == 8 && variadic(count, 2) == 1);
  has_label();
  try {
    throws();
  } catch (int) {
  }
}
// CHECK: enter main
// CHECK-NEXT: enter is_odd
// CHECK-NEXT: enter is_even
// CHECK-NEXT: exit is_even
// CHECK-NEXT: exit is_odd
// CHECK-NEXT: enter makes
// CHECK-NEXT: exit makes
// CHECK-NEXT: enter takes
// CHECK-NEXT: exit takes
// CHECK: enter has_label
// CHECK: enter throws
// CHECK-NEXT: throw throws
// CHECK-NEXT: exit main
