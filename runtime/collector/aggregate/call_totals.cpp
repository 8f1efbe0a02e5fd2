#include "collector/aggregate/call_totals.h"

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <array>

#include "base/system.h"

namespace nexus::collector {
namespace {

// The program goes on writing while these are read.
uint64_t load(const uint64_t& word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }

// A tally's durations at one moment. A copy during which the thread has moved its recent ones is made again.
struct Durations {
  explicit Durations(const wire::Tally& tally) {
    for (int tries = 0; tries < 4; ++tries) {
      total = __atomic_load_n(&tally.total, __ATOMIC_ACQUIRE);
      min = load(tally.min);
      std::ranges::transform(tally.buckets, buckets.begin(), &wire::BucketCount::load);
      recent.resize(std::min(__atomic_load_n(&tally.recent_count, __ATOMIC_ACQUIRE), wire::kRecentCalls));
      for (size_t i = 0; i < recent.size(); ++i)
        recent[i] = __atomic_load_n(&tally.recent[i], __ATOMIC_ACQUIRE);
      if (load(tally.total) == total) break;
    }
    for (const uint64_t duration : recent) total += duration, min = std::min(min, duration);
  }

  uint64_t total = 0;
  uint64_t min = 0;
  std::array<wire::BucketCount, wire::kNearBuckets> buckets{};
  absl::InlinedVector<uint64_t, wire::kRecentCalls> recent;
};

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
  uint64_t longest = 0;
  for (const wire::SlowCall call : shared.slowest) {
    if (call.duration != 0) note(call.start, call.duration, call.tid, name_of(call.thread));
    longest = std::max(longest, call.duration);
  }
  const Durations durations(shared);
  const uint64_t shortest = durations.min;
  if (shortest <= longest && longest <= wire::kLongestDuration) {
    timing.min_ns = std::min(timing.min_ns, host_.to_ns(shortest));
    const auto add = [&](size_t bucket, uint64_t count) {
      if (count != 0)
        timing.histogram.add(host_.to_ns(std::clamp(wire::middle_of(bucket), shortest, longest)), count);
    };
    for (const uint64_t duration : durations.recent) add(wire::bucket_of(duration), 1);
    for (const wire::BucketCount near : durations.buckets) {
      if (near.bucket() < wire::kBuckets) add(near.bucket(), near.count());
    }
    // Reading a page of the spill makes it take memory.
    if (load(shared.has_spilled) != 0 && !tally.spill.empty()) {
      for (size_t bucket = wire::bucket_of(shortest); bucket <= wire::bucket_of(longest); ++bucket)
        add(bucket, load(tally.spill[bucket]));
    }
  }
  timing.total_ns += host_.to_ns(durations.total);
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
