// The cost of a traced call in bursts that fit the tracer's buffer, which is emptied between them.
#include "floor.h"
#include "point.h"

namespace {

void in_bursts(benchmark::internal::Benchmark* runs) { runs->Iterations(4'000)->Repetitions(100); }

// On its own, this meets pages of the buffer that have never been used.
void first_burst(benchmark::State& state) {
  settle();
  // The thread has just slept, and a cold core is no part of the figure.
  for (int i = 0; i < 500; ++i) point();
  call<point>(state);
}

void burst(benchmark::State& state) {
  // Once around Nexus's buffer.
  for (static int calls = 0; calls < 150'000; ++calls) {
    if (calls % 4'000 == 0) settle();
    point();
  }
  first_burst(state);
}

// A dormant point is too cheap to time in so few calls.
void in_long_runs(benchmark::internal::Benchmark* runs) { runs->Iterations(2'000'000)->Repetitions(9); }

BENCHMARK(two_counter_reads)->Name("floor")->Apply(in_bursts);
BENCHMARK(call<plain>)->Name("plain")->Apply(in_bursts);
BENCHMARK(call<bare::timed>)->Name("bare")->Apply(in_bursts);
BENCHMARK(burst)->Name("burst")->Apply(in_bursts);
BENCHMARK(first_burst)->Name("first")->Iterations(4'000)->Repetitions(20);
BENCHMARK(call<plain>)->Name("long_plain")->Apply(in_long_runs);
BENCHMARK(call<point>)->Name("long_point")->Apply(in_long_runs);

}  // namespace

BENCHMARK_MAIN();
