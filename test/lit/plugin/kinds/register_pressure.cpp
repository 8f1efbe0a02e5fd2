// Arguments and results in every kind of register survive the calls into the runtime, whether these are direct,
// go through the register-saving thunk, or are skipped.
// RUN: %{cxx} -O2 -march=native -ffp-contract=off -w %s -fplugin-arg-nexus-disable -o plain && ./plain > expected.txt
// RUN: for level in -O0 -O2; do for mode in timestamp none; do \
// RUN:   %{cxx} $level -march=native -ffp-contract=off -w %s %{link} -DMODE="\"$mode\"" || exit; \
// RUN:   for options in trace=timestamp,profile=off trace=timestamp trace=none,profile=off; do \
// RUN:     NEXUS_OPTIONS=quiet,$options ./a.out 2> "trace-$options.txt" | diff expected.txt - || exit; \
// RUN:   done; \
// RUN:   %{check_trace} trace-trace=timestamp.txt | FileCheck %s || exit; \
// RUN: done; done
// CHECK: total calls=700 open=0
#include <cstdio>

#ifndef MODE
#define MODE "none"
#endif
#define TRACED [[gnu::noinline, nexus::trace(MODE)]]
#define PROFILED [[nexus::profile("calls.pb")]] TRACED

using Narrow = float __attribute__((vector_size(16)));
using Wide = double __attribute__((vector_size(32)));
using Widest = long __attribute__((vector_size(64)));
struct TwoIntegers {
  long a, b;
};
struct Mixed {
  double a;
  long b;
};
struct Large {
  long values[9];
};

TRACED TwoIntegers integers(long a, long b, long c, long d, long e, long f, long g, long h, char i, bool j) {
  return {a + (2 * b) + (3 * c) + (5 * d) + (7 * e), (11 * f) + (13 * g) + (17 * h) + i + (j ? 19 : 0)};
}
PROFILED Mixed floats(double a, float b, double c, float d, double e, double f, double g, double h, double i,
                      long j) {
  return {a + (2 * b) + (3 * c) + (5 * d) + (7 * e) + (11 * f) + (13 * g) + (17 * h) + (19 * i), j * 3};
}
TRACED Wide vectors(Wide a, Narrow b, Wide c, Wide d, Wide e, Wide f, Wide g, Wide h, Wide i) {
  return a + __builtin_convertvector(b, Wide) * c + d * e + f * g + h * i;
}
PROFILED Widest widest(Widest a, Widest b) { return a * 3 + b; }
PROFILED long double extended(long double a, long double b) { return (a / 3) + b; }
TRACED __int128 huge(int a, __int128 b, __int128 c, __int128 d) { return (b * c) + d + a; }
PROFILED Large in_memory(Large large, long more) {
  for (long& value : large.values) value += more++;
  return large;
}

int main(int one, char**) {
  Large large{};
  for (long n = one; n <= 100; ++n) {
    const double x = static_cast<double>(n) / 7;
    const auto y = static_cast<float>(x);
    const Wide w = {x, x + 1, x + 2, x + 3};
    const Widest z = {n, 2 * n, 3 * n, 4 * n, 5 * n, 6 * n, 7 * n, 8 * n};

    const TwoIntegers two =
        integers(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, static_cast<char>(n), n > 50);
    const Mixed mixed = floats(x, y + 1, x + 2, y + 3, x + 4, x + 5, x + 6, x + 7, x + 8, n);
    const Wide v = vectors(w, Narrow{y, 1, 2, y}, w + 1, w + 2, w + 3, w + 4, w + 5, w + 6, w + 7);
    const Widest u = widest(z, z + 1);
    const long double e = extended(x, y);
    const __int128 h = huge(one, static_cast<__int128>(n) << 70, n, n);
    large = in_memory(large, n);

    std::printf("%ld %ld %a %ld %a %a %a %a %ld %ld %La %ld %ld %ld %ld\n", two.a, two.b, mixed.a, mixed.b,
                v[0], v[1], v[2], v[3], u[0], u[7], e, static_cast<long>(h >> 64), static_cast<long>(h),
                large.values[0], large.values[8]);
  }
}
