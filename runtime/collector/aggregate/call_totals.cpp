#include "collector/aggregate/call_totals.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "base/system.h"
#include "collector/aggregate/durations.h"

namespace nexus::collector {
namespace {

// The program goes on writing while these are read.
uint64_t load(const uint64_t& word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }

}  // namespace

absl::flat_hash_set<const Function*> CallTotals::refresh(bool open_calls_age) {
  for (; known_tallies_ < host_.tallies.size(); ++known_tallies_) {
    totals_[host_.tallies[known_tallies_].function].tallies.push_back(known_tallies_);
  }
  for (; known_heap_tallies_ < host_.heap_tallies.size(); ++known_heap_tallies_)
    totals_[host_.heap_tallies[known_heap_tallies_].function].heap_tallies.push_back(known_heap_tallies_);
  for (size_t i = slots_.size(); i < host_.slots.size(); ++i) slots_[host_.slots[i].number] = i;
  absl::flat_hash_set<const Function*> changed;
  for (auto& [function, total] : totals_) {
    uint64_t version = 0;
    bool is_open = false;
    for (const size_t index : total.tallies) {
      const wire::Tally& tally = *host_.tallies[index].shared;
      version = absl::HashOf(version, load(tally.calls), load(tally.total), load(tally.recent_count));
      is_open |= tally.open_since.load() > 1;
    }
    for (const size_t index : total.heap_tallies) version += load(host_.heap_tallies[index].shared->allocs);
    if (version == total.version && !(is_open && open_calls_age)) continue;
    profile::CallStats stats = add_up(*function, total);
    if (!host_.is_intact()) break;
    total.version = version;
    total.stats = std::move(stats);
    changed.insert(function);
  }
  return changed;
}

std::vector<uint64_t> CallTotals::open_calls(const Function& function) {
  std::vector<uint64_t> calls;
  for (const size_t index : totals_[&function].tallies) {
    if (const uint64_t start = host_.tallies[index].shared->open_since.load(); start > 1)
      calls.push_back(start);
  }
  return calls;
}

profile::CallStats CallTotals::add_up(const Function& function, const Total& total) {
  profile::CallStats stats{function.name, 0, std::nullopt, std::nullopt};
  if (function.info.slower_than_ns != 0) stats.kept = 0;
  if (function.info.timed != 0) stats.timing.emplace().min_ns = UINT64_MAX;
  for (const size_t index : total.tallies) {
    const Tally& tally = host_.tallies[index];
    if (stats.timing) add_timing(function, tally, stats);
    stats.calls += load(tally.shared->calls);
    host_.check(tally.shared);
  }
  profile::Allocations allocations;
  for (const size_t index : total.heap_tallies) {
    const Guarded<wire::HeapTally>& shared = host_.heap_tallies[index].shared;
    allocations.count += load(shared->allocs);
    allocations.bytes += load(shared->bytes);
    host_.check(shared);
  }
  if (function.info.memory != 0) stats.allocations = allocations;
  if (stats.timing) stats.timing->min_ns = std::min(stats.timing->min_ns, stats.timing->max_ns);
  return stats;
}

void CallTotals::add_timing(const Function& function, const Tally& tally, profile::CallStats& stats) {
  const wire::Tally& shared = *tally.shared;
  profile::Timing& timing = *stats.timing;  // NOLINT(bugprone-unchecked-optional-access)
  const uint64_t now = host_.count_now();
  const uint64_t epoch_ns = base::read_clock(CLOCK_REALTIME);
  const auto note = [&](uint64_t start, uint64_t duration, uint64_t tid, std::string thread) {
    timing.max_ns = std::max(timing.max_ns, host_.to_ns(duration));
    profile::note_slow_call(timing.slowest,
                            {static_cast<int64_t>(epoch_ns - host_.to_ns(now - std::min(now, start))),
                             host_.to_ns(duration), tid, std::move(thread), start});
  };

  // Read before and after, so that a call which ends meanwhile is not counted both as ended and as open.
  const uint64_t open_since = shared.open_since.load();
  for (const wire::SlowCall call : shared.slowest) {
    if (call.duration != 0) note(call.start, call.duration, call.tid, name_of(call.thread));
  }
  const Durations durations(tally);
  if (!durations.is_empty()) timing.min_ns = std::min(timing.min_ns, host_.to_ns(durations.shortest()));
  durations.for_each_bucket([&](size_t bucket, uint64_t count) {
    timing.histogram.add(
        host_.to_ns(std::clamp(wire::middle_of(bucket), durations.shortest(), durations.longest())), count);
  });
  timing.total_ns += host_.to_ns(durations.total());
  if (stats.kept) *stats.kept += load(shared.kept);

  if (open_since <= 1 || open_since >= now || shared.open_since.load() != open_since) return;
  const uint64_t open_ns = host_.to_ns(now - open_since);
  const auto slot = slots_.find(tally.slot);
  const uint32_t tid = slot != slots_.end() ? host_.slots[slot->second].shared->tid.load() : 0;
  // Only a call that makes the list needs its thread's name.
  const bool is_slow =
      timing.slowest.size() < profile::kSlowestCalls || open_ns > timing.slowest.back().duration_ns;
  note(open_since, now - open_since, tid, is_slow ? host_.thread_name(tid) : std::string());
  timing.min_ns = std::min(timing.min_ns, open_ns);
  timing.total_ns += open_ns;
  timing.histogram.add(open_ns, 1);
  if (stats.kept && open_ns >= function.info.slower_than_ns) ++*stats.kept;
}

}  // namespace nexus::collector
