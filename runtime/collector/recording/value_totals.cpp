#include "collector/recording/value_totals.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

// The program goes on writing while these are read.
template <class Word>
Word read_word(const Word& word) {
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
}

}  // namespace

void ValueTotals::Sums::add(uint64_t duration) {
  duration = std::min(duration, wire::kLongestDuration);
  ++calls;
  total += duration;
  min = std::min(min, duration);
  max = std::max(max, duration);
  ++buckets[wire::bucket_of(duration)];
}

ValueTotals::ValueTotals(Host& host, const Function& function) {
  const LabelBlocks::Counts* counts = host.blocks.labels.counts_of(function.index);
  if (counts == nullptr) return;
  // Calls move from the recent ones to the others, so in this order none is met twice.
  for (const Guarded<wire::ValueBucket>& table : counts->buckets) {
    if (host.memory.check(table)) read_buckets(table);
  }
  for (const Guarded<wire::ValueTallies>& page : counts->tallies) {
    if (host.memory.check(page)) read_tallies(*page);
  }
  for (const auto& [labelled, tally] : counts->recent) {
    if (host.memory.check(labelled) && function.info.timed != 0) read_recent(*labelled, *tally);
  }
}

void ValueTotals::read_buckets(const Guarded<wire::ValueBucket>& table) {
  for (const wire::ValueBucket& shared : std::span(&*table, table.size / sizeof(wire::ValueBucket))) {
    const wire::ValueBucket entry{read_word(shared.word)};
    if (entry.count() != 0 && entry.bucket() < wire::kBuckets)
      sums_[{entry.key(), entry.id()}].buckets[entry.bucket()] += entry.count();
  }
}

void ValueTotals::read_tallies(const wire::ValueTallies& page) {
  const uint32_t key = page.key % wire::kKeys;
  size_t id = page.number % wire::kValuePages * wire::kValuesPerPage;
  for (const wire::ValueTally& tally : page.items) {
    const KeyAndValue name(key, static_cast<wire::ValueId>(id++));
    if (read_word(tally.calls) == 0 && read_word(tally.size) == 0 && read_word(tally.work) == 0) continue;
    Sums& sums = sums_[name];
    sums.calls += read_word(tally.calls);
    sums.kept += read_word(tally.kept);
    sums.work += read_word(tally.work);
    sums.total += read_word(tally.total);
    sums.min = std::min(sums.min, ~read_word(tally.inverted_min));
    sums.max = std::max(sums.max, read_word(tally.max));
    sums.size = std::max(sums.size, read_word(tally.size));
  }
}

void ValueTotals::read_recent(const wire::LabelTally& labelled, const wire::Tally& tally) {
  const size_t count = std::min(read_word(tally.recent_count), wire::kRecentCalls);
  for (uint32_t key = 0; key < wire::kKeys; ++key) {
    for (size_t call = 0; call < count; ++call) {
      if (const wire::ValueId id = read_word(labelled.recent[key][call]); id != wire::kNoValue)
        sums_[{key, id}].add(read_word(tally.recent[call]));
    }
  }
}

void ValueTotals::add_open_call(const wire::CallLabels& labels, uint64_t duration, bool is_kept) {
  for (uint32_t key = 0; key < wire::kKeys; ++key) {
    if (labels.ids.of[key] == wire::kNoValue) continue;
    Sums& sums = sums_[{key, labels.ids.of[key]}];
    sums.add(duration);
    sums.kept += is_kept ? 1 : 0;
  }
}

void ValueTotals::subtract(const ValueTotals& earlier) {
  is_difference_ = true;
  for (auto& [name, sums] : sums_) {
    if (const auto found = earlier.sums_.find(name); found != earlier.sums_.end()) {
      const Sums& before = found->second;
      sums.calls = above(sums.calls, before.calls);
      sums.total = above(sums.total, before.total);
      for (const auto& [bucket, count] : before.buckets)
        sums.buckets[bucket] = above(sums.buckets[bucket], count);
    }
    sums.min = UINT64_MAX;
    sums.max = 0;
    for (const auto& [bucket, count] : sums.buckets) {
      if (count == 0) continue;
      sums.min = std::min(sums.min, wire::middle_of(bucket));
      sums.max = std::max(sums.max, wire::middle_of(bucket));
    }
  }
}

profile::CallGroup ValueTotals::group_of(const Sums& sums, const Host& host, const Function& function) {
  profile::CallGroup group{sums.calls};
  if (function.info.timed == 0) return group;
  profile::Timing& timing = group.timing.emplace();
  const uint64_t min = std::min(sums.min, sums.max);
  timing.total_ns = host.clock.to_ns(sums.total);
  timing.min_ns = host.clock.to_ns(min);
  timing.max_ns = host.clock.to_ns(sums.max);
  for (const auto& [bucket, count] : sums.buckets)
    timing.histogram.add(host.clock.to_ns(std::clamp(wire::middle_of(bucket), min, sums.max)), count);
  return group;
}

void ValueTotals::add_to(const Host& host, const Function& function, profile::CallStats& stats) const {
  for (const auto& [name, sums] : sums_) {
    const auto [key, id] = name;
    // While a call that is not timed changes its value, its count may be seen taken back and not yet given.
    if (sums.calls == 0 || sums.calls > INT64_MAX || id == wire::kNoValue) continue;
    profile::CallGroup group = group_of(sums, host, function);
    if (function.info.slower_than_ns != 0 && !is_difference_) group.kept = sums.kept;
    if (stats.work) group.work = sums.work > INT64_MAX ? 0 : sums.work;
    if (key == wire::kSizeKey) {
      const size_t size_class = std::min<size_t>(id - 1, base::size_class(INT64_MAX));
      const bool is_known = base::size_class(sums.size) == size_class;
      add_calls(stats.by_size, is_known ? sums.size : base::least_size_of_class(size_class), group);
    } else if (const std::optional<profile::Label> label =
                   host.blocks.labels.label(function.index, key, id)) {
      add_calls(stats.by_label[label->key][text_of(*label)], group);
    }
  }
}

}  // namespace nexus::collector
