// All calls go into one profile, which the real pprof reads after the binary is gone.
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out > truth 2> summary && rm a.out
// RUN: %{judge} solve.pb
// EXPECT: stat("calls", "ns::solve") == 100 and near(ms(), inside, 0.1)
// EXPECT: ms("outside") == 0 and share("ns::solve < main") > 0.99 and share("step < ns::solve") > 0.9
// EXPECT: share(function="ns::solve", scope="inside", thread="a.out", tid=int(tid)) == 1
// EXPECT: near(stat("total_ns", "ns::solve") / 1e6, wall, 0.02) and stat("lost") == 0
// RUN: go tool pprof -top solve.pb | FileCheck %s --check-prefix=TOP
// TOP: File: a.out
// TOP: Build ID: {{[0-9a-f]+}}
// TOP: Type: cpu
// TOP: spin (inline)
// TOP: ns::solve
// RUN: go tool pprof -list=step solve.pb | FileCheck %s --check-prefix=LIST
// RUN: go tool pprof -tags solve.pb | FileCheck %s --check-prefix=TAGS
// TAGS: function: Total
// TAGS-NEXT: ns::solve
// TAGS: scope: Total
// TAGS-NEXT: inside
// RUN: FileCheck %s --check-prefix=SUMMARY < summary
// SUMMARY: nexus: {{.*}}/solve.pb: 100 calls in {{.*}}s, {{[0-9]+}} samples
#include "truth.h"

// LIST: {{[0-9]+ms +}}[[@LINE+1]]:OWN_FRAME double step()
OWN_FRAME double step() { return burn(5); }
OWN_FRAME void outside() { burn(3); }

double wall = 0;

namespace ns {
[[nexus::profile]] double solve() {
  const double start = wall_ms();
  const double cpu = step();
  wall += wall_ms() - start;
  return cpu;
}
}  // namespace ns

int main() {
  double inside = 0;
  for (int i = 0; i < 100; ++i) {
    inside += ns::solve();
    outside();
  }
  tell("inside", inside);
  tell("wall", wall);
  tell("tid", gettid());
}
