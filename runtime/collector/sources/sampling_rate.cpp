#include "collector/sources/sampling_rate.h"

#include <algorithm>
#include <utility>

namespace nexus::collector {

void SamplingRate::count(const Record& record) {
  if (record.kind == RecordKind::PerfSample || record.kind == RecordKind::OutsideSample)
    sampled_.by_events_ns += record.intervals.perf_ns;
  if (record.kind == RecordKind::Tick && !record.is_between_ticks)
    sampled_.by_ticks_ns += record.intervals.tick_ns;
  if (record.is_between_ticks) sampled_.by_events_ns += host_.periods.steady_ns;
}

void SamplingRate::update(uint64_t now_ns, size_t threads, bool has_perf) {
  // Most threads of a large pool sleep on, and a look at those tells little.
  constexpr uint64_t kThreadsPerSample = 4;
  const uint64_t elapsed_ns = now_ns - std::exchange(updated_at_ns_, now_ns);
  if (threads != 0) sampled_.by_looks_ns += elapsed_ns * std::max<uint64_t>(threads / kThreadsPerSample, 1);
  const Functions& functions = host_.functions;
  if (auto_recordings_ != functions.auto_recordings()) sampled_ = {};
  auto_recordings_ = functions.auto_recordings();

  const uint64_t cpu_ns = std::max(sampled_.by_events_ns, sampled_.by_ticks_ns);
  const uint64_t tick_ns = host_.setup.tick_ns;
  Periods& periods = host_.periods;
  periods.steady_ns = functions.rates().steady_period_ns(cpu_ns);
  periods.usual_ns = has_perf ? functions.rates().usual_period_ns(cpu_ns) : periods.steady_ns;
  periods.tick_ns = has_perf && wire::needs_perf(periods.usual_ns, tick_ns)
                        ? tick_ns
                        : wire::tick_interval(periods.usual_ns, tick_ns);

  wire::Periods& shared = host_.memory.header().periods;
  const auto tell = [](std::atomic<uint64_t>& period, uint64_t ns) {
    // Every sample reads this cache line.
    if (period.load(std::memory_order_relaxed) != ns) period.store(ns);
  };
  tell(shared.sample_ns, periods.usual_ns);
  tell(shared.tick_ns, periods.usual_ns != 0 ? periods.tick_ns : 0);
  tell(shared.look_ns, functions.wall_rates().usual_period_ns(sampled_.by_looks_ns));
}

}  // namespace nexus::collector
