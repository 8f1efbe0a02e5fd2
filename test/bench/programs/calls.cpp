// The cost of a profiled call, with sampling running as it does by default.
#include "floor.h"

#ifdef WITH_SCOPES
#include <nexus/nexus.h>
#endif

namespace {

#ifdef WITH_SCOPES
[[gnu::noinline]] void profiled() { NEXUS_PROFILE_SCOPE("profiled.pb"); }
[[gnu::noinline]] void untimed() { NEXUS_PROFILE_SCOPE("untimed.pb", "timing=off"); }
#else
[[nexus::profile]] void profiled() { benchmark::ClobberMemory(); }
[[nexus::profile("timing=off")]] void untimed() { benchmark::ClobberMemory(); }
#endif

void in_runs(benchmark::internal::Benchmark* runs) { runs->Iterations(500'000)->Repetitions(5); }

BENCHMARK(two_counter_reads)->Name("floor")->Apply(in_runs)->ThreadRange(1, 2);
BENCHMARK(call<bare::timed>)->Name("bare")->Apply(in_runs)->ThreadRange(1, 2);
BENCHMARK(call<profiled>)->Name("profiled")->Apply(in_runs)->ThreadRange(1, 2);
BENCHMARK(call<plain>)->Name("plain")->Apply(in_runs);
BENCHMARK(call<bare::untimed>)->Name("bare_untimed")->Apply(in_runs);
BENCHMARK(call<untimed>)->Name("untimed")->Apply(in_runs);

}  // namespace

BENCHMARK_MAIN();
