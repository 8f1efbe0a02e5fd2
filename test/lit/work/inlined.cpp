// An inlined function has the work of its own loop, and none of the code around it.
// RUN: for rounds in 1 8; do %{cxx} -O2 -g -DROUNDS=$rounds -fplugin-arg-nexus-count -fplugin-arg-nexus-debug=verify \
// RUN:   %s %{link} && NEXUS_OPTIONS=dir=$rounds ./a.out || exit; done
// RUN: not nexus diff 1/work.pb 8/work.pb --fail-above work=1% | FileCheck %s
// CHECK: **Total** `work`
// CHECK-NEXT: | `around_
// CHECK-NEXT: | `around_
// RUN: nexus diff --type work --json 1/work.pb 8/work.pb | %{python} -c 'import json, sys; \
// RUN:   own = {each["name"]: each["self"] for each in json.load(sys.stdin)["functions"]}; \
// RUN:   assert all(abs(own[name]["change"]) < 0.15 and own[name]["noise"] for name in ("spins", "calls")), own'
#ifndef ROUNDS
#define ROUNDS 1
#endif

volatile unsigned sink;
volatile int turns = 6;

template <int Rounds>
[[gnu::always_inline]] inline void changes() {
  sink = sink * 3 + 1;
  if constexpr (Rounds > 1) changes<Rounds - 1>();
}

[[gnu::always_inline]] inline void spins() {
  for (int turn = 0; turn < turns; ++turn) sink = sink + 2;
}

[[gnu::noinline]] void called() { sink = 0; }

[[gnu::always_inline]] inline void calls() {
  for (int turn = 0; turn < turns; ++turn) called();
}

[[gnu::noinline]] void around_spins() {
  changes<ROUNDS>();
  spins();
}

[[gnu::noinline]] void around_calls() {
  changes<ROUNDS>();
  calls();
}

[[nexus::profile]] void work() {
  for (int round = 0; round < 5'000'000; ++round) around_spins(), around_calls();
}

int main() { work(); }
