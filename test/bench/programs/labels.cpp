// What labels add to a profiled call. Each takes 16 values in turn, unless its name says otherwise.
#include <nexus/nexus.h>

#include <string>
#include <vector>

#include "floor.h"

namespace {

struct Input {
  long number;
  std::string text;
};

[[nexus::profile]] void unlabelled(const Input& input) { benchmark::DoNotOptimize(&input); }
[[nexus::profile("label=input.number")]] void integer(const Input& input) {
  benchmark::DoNotOptimize(&input);
}
[[nexus::profile("label=input.text")]] void text(const Input& input) { benchmark::DoNotOptimize(&input); }
[[nexus::profile("size=input.number")]] void size(const Input& input) { benchmark::DoNotOptimize(&input); }
[[nexus::profile("label=input.number")]] void distinct(const Input& input) {
  benchmark::DoNotOptimize(&input);
}
[[nexus::profile]] void later(const Input& input) { nexus::label("number", input.number); }

template <void (*Function)(const Input&), bool AreDistinct = false>
void call_with_inputs(benchmark::State& state) {
  std::vector<Input> inputs;
  for (long number = 10; number < 26; ++number)
    inputs.push_back({number, "/api/v2/customers/orders/by/" + std::to_string(number)});
  static long calls = 0;
  for ([[maybe_unused]] auto iteration : state) {
    Input& input = inputs[++calls % 16];
    if (AreDistinct) input.number = calls;
    Function(input);
  }
}

void in_runs(benchmark::internal::Benchmark* runs) { runs->Iterations(500'000)->Repetitions(5); }

BENCHMARK(call_with_inputs<unlabelled>)->Name("unlabelled")->Apply(in_runs);
BENCHMARK(call_with_inputs<integer>)->Name("integer")->Apply(in_runs);
BENCHMARK(call_with_inputs<text>)->Name("text")->Apply(in_runs);
BENCHMARK(call_with_inputs<size>)->Name("size")->Apply(in_runs);
BENCHMARK(call_with_inputs<distinct, true>)->Name("distinct")->Apply(in_runs);
BENCHMARK(call_with_inputs<later>)->Name("later")->Apply(in_runs);

}  // namespace

BENCHMARK_MAIN();
