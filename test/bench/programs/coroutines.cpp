// What a suspension and its resumption cost. Each iteration is one of them, but for "task", where it is a whole awaited call.
#include <nexus/nexus.h>

#include "../../lit/support/task.h"
#include "floor.h"

namespace {

std::coroutine_handle<> parked;

struct Parks : std::suspend_always {
  void await_suspend(std::coroutine_handle<> waiter) const noexcept { parked = waiter; }
};

[[gnu::noinline]] Lazy waits(const bool& goes_on) {
  while (goes_on) co_await Parks();
}
[[gnu::noinline]] Lazy waits_once() { co_await Parks(); }
[[gnu::noinline]] Lazy awaits_tasks(const bool& goes_on) {
  while (goes_on) co_await waits_once();
}

Detached outside(Lazy task) { co_await task; }
[[nexus::profile("cpu.pb")]] Detached by_cpu(Lazy task) { co_await task; }
[[nexus::profile("slow.pb", "slower_than=10s")]] Detached by_wall(Lazy task) { co_await task; }

template <Detached (*Root)(Lazy), Lazy (*Awaited)(const bool&)>
void resume(benchmark::State& state) {
  bool goes_on = true;
  Root(Awaited(goes_on));
  for ([[maybe_unused]] auto iteration : state) {
    parked.resume();
    benchmark::ClobberMemory();
  }
  goes_on = false;
  parked.resume();
}

void in_runs(benchmark::internal::Benchmark* runs) { runs->Iterations(300'000)->Repetitions(5); }

BENCHMARK(resume<by_cpu, waits>)->Name("cpu")->Apply(in_runs);
BENCHMARK(resume<by_wall, waits>)->Name("wall")->Apply(in_runs);
BENCHMARK(resume<by_wall, awaits_tasks>)->Name("wall_task")->Apply(in_runs);
BENCHMARK(resume<outside, waits>)->Name("outside")->Apply(in_runs);
BENCHMARK(resume<outside, awaits_tasks>)->Name("outside_task")->Apply(in_runs);

}  // namespace

BENCHMARK_MAIN();
