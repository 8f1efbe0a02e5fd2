#include <benchmark/benchmark.h>

#include "workloads.h"

namespace {

template <size_t (*Work)()>
void work(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(Work());
}

void in_runs(benchmark::internal::Benchmark* runs) { runs->Iterations(2)->Repetitions(7); }

BENCHMARK(work<workload::regex>)->Name("regex")->Apply(in_runs);
BENCHMARK(work<workload::json>)->Name("JSON")->Apply(in_runs);
BENCHMARK(work<workload::sort>)->Name("sort")->Apply(in_runs);
BENCHMARK(work<workload::map>)->Name("map")->Apply(in_runs);
BENCHMARK(work<workload::zlib>)->Name("zlib")->Apply(in_runs);

}  // namespace

BENCHMARK_MAIN();
