// The same input gives the same work, in total and by stack, so one run a side shows a change of 2%.
// RUN: %{cxx} -O2 -g -fplugin-arg-nexus-count %s %{link}
// RUN: NEXUS_OPTIONS='dir=base' ./a.out 2>&1 | FileCheck %s --check-prefix=EXIT
// EXIT: work.pb: 40 calls {{.*}}; work={{[0-9]+}}
// RUN: nexus convert --type work base/work.pb -o base.folded && test $(wc -l < base.folded) -gt 3
//
// Neither the sampling, nor addresses, nor the work outside the function has any effect.
// RUN: NEXUS_OPTIONS='dir=fast hz=10000 clock=wall' ./a.out 100 1234567
// RUN: NEXUS_OPTIONS='dir=untimed timing=off sampler=timer' ./a.out 100 89
// RUN: for run in fast untimed; do nexus convert --type work $run/work.pb -o $run.folded && \
// RUN:   diff base.folded $run.folded && nexus diff base/work.pb $run/work.pb --fail-above work=0% && \
// RUN:   nexus diff $run/work.pb base/work.pb --fail-above work=0% || exit; done
// Nor has -g.
// RUN: %{cxx} -O2 -fplugin-arg-nexus-count %s %{link} -o bare && NEXUS_OPTIONS=dir=bare.d ./bare
// RUN: nexus diff base/work.pb bare.d/work.pb --fail-above work=0%
// RUN: nexus diff bare.d/work.pb base/work.pb --fail-above work=0%
//
// RUN: %{judge} base/work.pb
// EXPECT: near(total("work"), stat("work"), 0.01) and total("work", "work < main") == total("work")
// EXPECT: near(total("work", "^grows < work"), total("work", "^stays < work"), 0.1)
// If the stacks kept step with the loop, one caller would have them all. Some 300 fair ones give each 50% with a
// standard deviation of 3.3%.
// EXPECT: 0.4 < total("work", "^shared < left") / total("work", "^shared") < 0.6
//
// RUN: NEXUS_OPTIONS=dir=more ./a.out 108
// RUN: not nexus diff base/work.pb more/work.pb --fail-above work=1% 2>&1 | FileCheck %s --check-prefix=GREW
// GREW-DAG: nexus: work of work grew by more than 1%: +2.{{[0-9]}}%
// GREW-DAG: | `work` | work {{.*}} +2.{{[0-9]}}% |
// RUN: not nexus diff base/work.pb more/work.pb --fail-above work@work=1% | FileCheck %s --check-prefix=FIRST
// FIRST: **Total** `work`
// FIRST-NEXT: | `grows`
// RUN: nexus diff base/work.pb more/work.pb --fail-above work=3%
//
// RUN: %{cxx} -O2 %s %{link} -o plain && NEXUS_OPTIONS=dir=plain.d ./plain
// RUN: nexus top --json plain.d/work.pb | not grep -E '"work":|uncounted'
// RUN: nexus diff base/work.pb plain.d/work.pb --fail-above work=1% 2> error; test $? = 2
// RUN: FileCheck %s --check-prefix=NONE < error
// NONE: nexus: plain.d/work.pb: it has no work for --fail-above work; build with nexus flags --count
// RUN: not nexus run --count -o plain.pb ./plain 2>&1 | grep 'no code that ran counts its work'
#include <cstdlib>

volatile unsigned sink;

[[gnu::always_inline]] inline void grows(int rounds) {
  for (int i = 0; i < rounds; ++i) sink = sink + 1;
}

[[gnu::always_inline]] inline void stays(int rounds) {
  for (int i = 0; i < rounds; ++i) sink = sink + 2;
}

[[gnu::noinline]] void shared() { sink = sink * 3; }
[[gnu::noinline]] void left() {
  shared();
  sink = 1;
}
[[gnu::noinline]] void right() {
  shared();
  sink = 2;
}

[[nexus::profile]] void work(int percent, int rounds) {
  grows(rounds / 100 * percent);
  stays(rounds);
  for (int i = 0; i < rounds / 4; ++i) left(), right();
}

int main(int count, char** arguments) {
  stays(count > 2 ? static_cast<int>(std::strtol(arguments[2], nullptr, 10)) : 0);
  const int percent = count > 1 ? static_cast<int>(std::strtol(arguments[1], nullptr, 10)) : 100;
  for (int call = 0; call < 40; ++call) work(percent, 500'000);
}
