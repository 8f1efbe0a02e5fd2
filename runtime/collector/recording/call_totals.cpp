#include "collector/recording/call_totals.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "base/system.h"
#include "collector/recording/durations.h"

namespace nexus::collector {
namespace {

// The program goes on writing while these are read.
uint64_t load(const uint64_t& word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }

}  // namespace

absl::flat_hash_set<const Function*> CallTotals::refresh(bool open_calls_age) {
  for (; known_tallies_ < host_.blocks.tallies.size(); ++known_tallies_) {
    totals_[host_.blocks.tallies[known_tallies_].function].tallies.push_back(known_tallies_);
  }
  for (; known_heap_tallies_ < host_.blocks.heap_tallies.size(); ++known_heap_tallies_)
    totals_[host_.blocks.heap_tallies[known_heap_tallies_].function].heap_tallies.push_back(
        known_heap_tallies_);
  for (; known_work_tallies_ < host_.blocks.work_tallies.size(); ++known_work_tallies_)
    totals_[host_.blocks.work_tallies[known_work_tallies_].function].work_tallies.push_back(
        known_work_tallies_);
  absl::flat_hash_map<const Function*, Reading> readings = read_changed(open_calls_age);
  // These are read after the tallies, so that a call which ends meanwhile is not counted twice.
  for (const auto& [id, entry] : find_open_coroutines(host_)) {
    if (const auto reading = readings.find(entry.function); reading != readings.end())
      add_open_coroutine(entry, reading->second);
  }
  absl::flat_hash_set<const Function*> changed;
  if (!host_.memory.is_intact()) return changed;
  for (auto& [function, reading] : readings) {
    Total& total = totals_[function];
    total.version = reading.version;
    total.open.clear();
    for (const auto& [id, call] : reading.open) {
      add_open_call(*function, call, reading);
      total.open.push_back(id);
    }
    total.stats = std::move(reading.stats);
    reading.values.add_to(host_, *function, total.stats);
    if (auto& timing = total.stats.timing) timing->min_ns = std::min(timing->min_ns, timing->max_ns);
    changed.insert(function);
  }
  return changed;
}

absl::flat_hash_map<const Function*, CallTotals::Reading> CallTotals::read_changed(bool open_calls_age) {
  struct Signs {
    uint64_t version = 0;
    bool is_open = false;
  };
  absl::flat_hash_map<const Function*, Signs> of_coroutines;
  for (const auto& [id, entry] : find_open_coroutines(host_)) {
    Signs& signs = of_coroutines[entry.function];
    signs.version += absl::HashOf(id, entry.duration.is_running() ? 0 : entry.duration.read(0));
    signs.is_open |= entry.duration.is_running();
  }
  absl::flat_hash_map<const Function*, Reading> readings;
  for (const auto& [function, total] : totals_) {
    auto [version, is_open] = of_coroutines[function];
    for (const size_t index : total.tallies) {
      const wire::Tally& tally = *host_.blocks.tallies[index].shared;
      version = absl::HashOf(version, load(tally.calls), load(tally.total), load(tally.recent_count));
      is_open |= tally.open_since.load() > 1;
    }
    for (const size_t index : total.heap_tallies)
      version += load(host_.blocks.heap_tallies[index].shared->allocs);
    for (const size_t index : total.work_tallies)
      version = absl::HashOf(version, load(host_.blocks.work_tallies[index].shared->work));
    if (version == total.version && !(is_open && open_calls_age)) continue;
    Reading& reading = readings[function];
    reading.version = version;
    add_up(*function, total, reading);
  }
  return readings;
}

void CallTotals::add_up(const Function& function, const Total& total, Reading& reading) {
  profile::CallStats& stats = reading.stats = {function.name, 0, std::nullopt, std::nullopt};
  // These are read first, so that a call which ends meanwhile is not counted both as ended and as open.
  reading.values = ValueTotals(host_, function);
  if (function.info.slower_than_ns != 0) stats.kept = 0;
  if (function.info.timed != 0) stats.timing.emplace().min_ns = UINT64_MAX;
  for (const size_t index : total.work_tallies) {
    const Guarded<wire::WorkTally>& shared = host_.blocks.work_tallies[index].shared;
    stats.work = stats.work.value_or(0) + load(shared->work);
    host_.memory.check(shared);
  }
  for (const size_t index : total.tallies) {
    const Tally& tally = host_.blocks.tallies[index];
    if (stats.timing) add_timing(tally, reading);
    stats.calls += load(tally.shared->calls);
    host_.memory.check(tally.shared);
  }
  profile::Allocations allocations;
  for (const size_t index : total.heap_tallies) {
    const Guarded<wire::HeapTally>& shared = host_.blocks.heap_tallies[index].shared;
    allocations.count += load(shared->allocs);
    allocations.bytes += load(shared->bytes);
    host_.memory.check(shared);
  }
  if (function.info.memory != 0) stats.allocations = allocations;
}

profile::SlowCall CallTotals::describe(const Function& function, const OneCall& call) const {
  const auto start_ns = static_cast<int64_t>(host_.clock.to_ns(std::min(host_.clock.now(), call.start)));
  profile::SlowCall described{start_ns, host_.clock.to_ns(call.duration), call.tid,
                              call.thread ? name_of(*call.thread) : host_.proc.thread_name(call.tid),
                              call.id};
  if (call.labels) host_.blocks.labels.describe(function.index, *call.labels, described);
  return described;
}

// Only a call that makes the list needs its thread's name and its labels.
void CallTotals::note_call(const Function& function, const OneCall& call, profile::CallStats& stats) const {
  profile::Timing& timing = *stats.timing;  // NOLINT(bugprone-unchecked-optional-access)
  const uint64_t duration_ns = host_.clock.to_ns(call.duration);
  timing.max_ns = std::max(timing.max_ns, duration_ns);
  if (timing.slowest.size() >= profile::kSlowestCalls && duration_ns <= timing.slowest.back().duration_ns)
    return;
  profile::SlowCall described = describe(function, call);
  // A record without a start has been made up from the labels of a suspended coroutine.
  if (stats.work && call.labels && call.labels->start != 0)
    described.work = call.labels->work + call.labels->carried_work;
  // The one call of a whole program has the work of all threads.
  if (function.file.empty()) described.work = stats.work;
  profile::note_slow_call(timing.slowest, described);
}

// A coroutine that is running has shown its labels through a tally. Of a suspended one only the numbers are known.
void CallTotals::add_open_coroutine(const CoroutineEntry& entry, Reading& reading) const {
  OneCall& call = reading.open[entry.call];
  call = {entry.call, entry.call,   entry.duration.read(host_.clock.now()),
          entry.tid,  entry.thread, call.labels};
  if (!call.labels && entry.labels != 0) call.labels.emplace().ids = host_.blocks.labels.of_set(entry.labels);
}

void CallTotals::add_timing(const Tally& tally, Reading& reading) {
  const wire::Tally& shared = *tally.shared;
  profile::CallStats& stats = reading.stats;
  profile::Timing& timing = *stats.timing;  // NOLINT(bugprone-unchecked-optional-access)
  const uint64_t now = host_.clock.now();
  // Read before and after, so that a call which ends meanwhile is not counted both as ended and as open.
  const uint64_t open_since = shared.open_since.load();
  for (const wire::SlowCall call : shared.slowest) {
    if (call.duration == 0) continue;
    note_call(*tally.function,
              {tally.call_id(call.start), call.start, call.duration, call.tid, call.thread,
               host_.blocks.labels.of_call(call.labels, call.start)},
              stats);
  }
  const Durations durations(tally);
  if (!durations.is_empty()) timing.min_ns = std::min(timing.min_ns, host_.clock.to_ns(durations.shortest()));
  durations.for_each_bucket([&](size_t bucket, uint64_t count) {
    timing.histogram.add(
        host_.clock.to_ns(std::clamp(wire::middle_of(bucket), durations.shortest(), durations.longest())),
        count);
  });
  timing.total_ns += host_.clock.to_ns(durations.total());
  if (stats.kept) *stats.kept += load(shared.kept);

  if (open_since <= 1 || open_since >= now || shared.open_since.load() != open_since) return;
  const uint64_t id = tally.call_id(open_since);
  reading.open[id] = {id,
                      open_since,
                      now - open_since,
                      host_.blocks.tid_in(tally.slot),
                      std::nullopt,
                      host_.blocks.labels.of_latest_call(tally.slot, tally.function->index, open_since)};
}

void CallTotals::add_open_call(const Function& function, const OneCall& call, Reading& reading) {
  profile::CallStats& stats = reading.stats;
  if (!stats.timing) return;
  profile::Timing& timing = *stats.timing;
  const uint64_t open_ns = host_.clock.to_ns(call.duration);
  note_call(function, call, stats);
  timing.min_ns = std::min(timing.min_ns, open_ns);
  timing.total_ns += open_ns;
  timing.histogram.add(open_ns, 1);
  const bool is_kept = stats.kept && open_ns >= function.info.slower_than_ns;
  if (is_kept) ++*stats.kept;
  if (call.labels) reading.values.add_open_call(*call.labels, call.duration, is_kept);
}

}  // namespace nexus::collector
