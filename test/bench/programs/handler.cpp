// The example server's handler, on the ordinary requests that `slower_than` throws away.
#include "../../../examples/server/handler.h"

#include <benchmark/benchmark.h>

namespace {

void handle(benchmark::State& state) {
  server::Sessions sessions;
  server::Request request{0, "profilers", {}, false};
  for ([[maybe_unused]] auto iteration : state) {
    ++request.user;
    benchmark::DoNotOptimize(server::handle(request, sessions));
  }
}

BENCHMARK(handle)->Iterations(200)->Repetitions(9);

}  // namespace

BENCHMARK_MAIN();
