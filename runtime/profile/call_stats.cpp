#include "profile/call_stats.h"

#include <algorithm>
#include <bit>

#include "base/labels.h"

namespace nexus::profile {
namespace {

constexpr int kSignificantBits = 9;

// The middle of the bucket, which rounds to itself.
uint64_t round_duration(uint64_t ns) {
  const int dropped = static_cast<int>(std::bit_width(ns)) - kSignificantBits;
  if (dropped <= 0) return ns;
  return (ns >> dropped << dropped) | (uint64_t{1} << (dropped - 1));
}

void add_saturating(uint64_t& sum, uint64_t more) {
  if (__builtin_add_overflow(sum, more, &sum)) sum = UINT64_MAX;
}

bool has_durations(const Timing& timing) {
  return timing.histogram_lost || !timing.histogram.counts().empty();
}

uint64_t percentile(const Timing& timing, uint64_t calls, uint64_t percent) {
  const uint64_t rank = (calls / 100 * percent) + (((calls % 100 * percent) + 99) / 100);
  uint64_t seen = 0;
  for (const auto& [ns, count] : timing.histogram.counts()) {
    add_saturating(seen, count);
    if (seen >= rank) return std::min(std::max(ns, timing.min_ns), timing.max_ns);
  }
  return 0;
}

void add_timing(Timing& sum, const Timing& more) {
  add_saturating(sum.total_ns, more.total_ns);
  sum.max_ns = std::max(sum.max_ns, more.max_ns);
  for (const SlowCall& call : more.slowest) note_slow_call(sum.slowest, call);
  if (!has_durations(more)) return;

  const bool first = !has_durations(sum);
  sum.min_ns = first ? more.min_ns : std::min(sum.min_ns, more.min_ns);
  sum.stated = first ? more.stated : std::nullopt;
  sum.histogram_lost |= more.histogram_lost;
  if (sum.histogram_lost) {
    sum.histogram = {};
    return;
  }
  for (const auto& [ns, count] : more.histogram.counts()) sum.histogram.add(ns, count);
}

template <class Calls>
void add_counts_and_times(Calls& sum, const Calls& more) {
  if (sum.kept || more.kept) {
    // Without slower_than every call is kept.
    uint64_t kept = sum.kept.value_or(sum.calls);
    add_saturating(kept, more.kept.value_or(more.calls));
    sum.kept = kept;
  }
  // Work or times that cover only some of the calls would pass for those of all.
  if (sum.work && more.work) {
    add_saturating(*sum.work, *more.work);
  } else if (more.calls != 0 || more.work) {
    sum.work = sum.calls == 0 ? more.work : std::nullopt;
  }
  if (sum.timing && more.timing) {
    add_timing(*sum.timing, *more.timing);
  } else if (sum.calls == 0 && more.timing) {
    sum.timing = more.timing;
  } else if (more.calls != 0) {
    sum.timing.reset();
  }
  add_saturating(sum.calls, more.calls);
}

}  // namespace

void LatencyHistogram::add(uint64_t ns, uint64_t count) {
  if (count != 0) add_saturating(counts_[round_duration(ns)], count);
}

std::optional<Percentiles> percentiles_of(const Timing& timing) {
  if (timing.histogram_lost) return timing.stated;
  uint64_t calls = 0;
  for (const auto& [ns, count] : timing.histogram.counts()) add_saturating(calls, count);
  return Percentiles{.p50_ns = percentile(timing, calls, 50),
                     .p90_ns = percentile(timing, calls, 90),
                     .p99_ns = percentile(timing, calls, 99)};
}

void note_slow_call(std::vector<SlowCall>& slowest, const SlowCall& call) {
  if (slowest.size() >= kSlowestCalls && call.duration_ns <= slowest.back().duration_ns) return;
  const auto faster = [&](const SlowCall& other) { return other.duration_ns < call.duration_ns; };
  slowest.insert(std::find_if(slowest.begin(), slowest.end(), faster), call);
  if (slowest.size() > kSlowestCalls) slowest.resize(kSlowestCalls);
}

void add_calls(CallStats& sum, const CallStats& more) {
  // Allocations that cover only some of the calls would pass for those of all.
  if (sum.allocations && more.allocations) {
    add_saturating(sum.allocations->count, more.allocations->count);
    add_saturating(sum.allocations->bytes, more.allocations->bytes);
  } else if (more.calls != 0) {
    sum.allocations = sum.calls == 0 ? more.allocations : std::nullopt;
  }
  add_counts_and_times(sum, more);
  for (const auto& [key, values] : more.by_label) {
    CallsByValue& sums = sum.by_label[key];
    for (const auto& [value, group] : values) add_calls(sums[value], group);
  }
  for (const auto& [size, group] : more.by_size) add_calls(sum.by_size, size, group);
}

void add_calls(CallGroup& sum, const CallGroup& more) { add_counts_and_times(sum, more); }

void add_calls(CallsBySize& sum, uint64_t size, const CallGroup& more) {
  const auto near = sum.lower_bound(base::least_size_of_class(base::size_class(size)));
  const bool is_near = near != sum.end() && base::size_class(near->first) == base::size_class(size);
  add_calls(is_near ? near->second : sum[size], more);
}

void CallsByFunction::add(const CallStats& more) {
  const auto [entry, is_new] = index_.try_emplace(more.function, all_.size());
  if (is_new) {
    all_.push_back(more);
  } else {
    add_calls(all_[entry->second], more);
  }
}

}  // namespace nexus::profile
