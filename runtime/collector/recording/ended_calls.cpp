#include "collector/recording/ended_calls.h"

#include "collector/accounting/arithmetic.h"
#include "collector/recording/durations.h"

namespace nexus::collector {

absl::flat_hash_map<const Function*, EndedCalls::Sums> EndedCalls::read() {
  absl::flat_hash_map<const Function*, Sums> all;
  for (const Tally& tally : host_.blocks.tallies) {
    Sums& sums = all[tally.function];
    sums.calls += __atomic_load_n(&tally.shared->calls, __ATOMIC_RELAXED);
    if (tally.function->info.timed == 0) continue;
    const Durations durations(tally);
    sums.total += durations.total();
    durations.for_each_bucket([&](size_t bucket, uint64_t count) { sums.buckets[bucket] += count; });
    host_.memory.check(tally.shared);
  }
  for (auto& [function, sums] : all) sums.values = ValueTotals(host_, *function);
  return all;
}

std::vector<std::pair<const Function*, profile::CallStats>> EndedCalls::until_now() {
  absl::flat_hash_map<const Function*, Sums> at_end = read();
  std::vector<std::pair<const Function*, profile::CallStats>> ended;
  for (const Function& function : host_.functions.profiled) {
    Sums& before = at_start_[&function];
    Sums& after = at_end[&function];
    profile::CallStats stats{function.name, 0, std::nullopt, std::nullopt};
    if (function.info.timed == 0) {
      // Nothing tells when these end.
      stats.calls = above(after.calls, before.calls);
    } else {
      profile::Timing& timing = stats.timing.emplace();
      timing.total_ns = host_.clock.to_ns(above(after.total, before.total));
      for (const auto& [bucket, count] : after.buckets) {
        const uint64_t calls = above(count, before.buckets[bucket]);
        if (calls == 0) continue;
        timing.max_ns = host_.clock.to_ns(wire::middle_of(bucket));
        if (stats.calls == 0) timing.min_ns = timing.max_ns;
        timing.histogram.add(timing.max_ns, calls);
        stats.calls += calls;
      }
    }
    after.values.subtract(before.values);
    after.values.add_to(host_, function, stats);
    if (stats.calls != 0 && host_.memory.is_intact()) ended.emplace_back(&function, std::move(stats));
  }
  return ended;
}

}  // namespace nexus::collector
