// A profile's start and duration are those of its window, from which pprof works out the share of a core.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do NEXUS_OPTIONS="sampler=$sampler delay=300ms duration=500ms" ./a.out > truth && \
// RUN:   go tool pprof -top work.pb | FileCheck %s && %{judge} work.pb || exit; done
// CHECK: Duration: 500ms,
// EXPECT: 0 < ms() < 510
#include "truth.h"

[[nexus::profile]] void work() { burn(10); }

int main() {
  work();
  for (const double start = wall_ms(); wall_ms() - start < 1200;) work();
}
