#include "profile/coarsen.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "profile/refit.h"
#include "profile/time_range.h"

namespace nexus::profile {
namespace {

// A call that has only just begun or ended is not yet known to be slow, so this much of the end is sharp too.
constexpr int64_t kRecentNs = 1'000'000'000;
constexpr float kNever = std::numeric_limits<float>::infinity();

size_t count_spans(std::span<const Sample> samples) {
  size_t count = 0;
  for (const Sample& sample : samples) count += std::max<size_t>(sample.spans.size(), 1) - 1;
  return count;
}

int64_t latest_time(std::span<const Sample> samples) {
  int64_t latest_ns = 0;
  for (const Sample& sample : samples) {
    if (!sample.spans.empty()) latest_ns = std::max(latest_ns, sample.spans.back().end_ns);
  }
  return latest_ns;
}

// For each interval, how many spans overlap it: those that start before its end, less those that end by its start.
std::vector<size_t> count_overlaps(std::span<const Sample> samples, const std::vector<Interval>& intervals) {
  std::vector<int64_t> edges;
  for (const Interval& interval : intervals) edges.insert(edges.end(), {interval.start_ns, interval.end_ns});
  std::ranges::sort(edges);
  const auto first_from = [&](int64_t ns) { return std::ranges::lower_bound(edges, ns) - edges.begin(); };
  std::vector<size_t> started(edges.size() + 1);
  std::vector<size_t> ended(edges.size() + 1);
  for (const Sample& sample : samples) {
    for (const Span& span : sample.spans) {
      ++started[first_from(span.start_ns + 1)];
      ++ended[first_from(std::max(span.end_ns, span.start_ns + 1))];
    }
  }
  std::partial_sum(started.begin(), started.end(), started.begin());
  std::partial_sum(ended.begin(), ended.end(), ended.begin());
  std::vector<size_t> counts;
  counts.reserve(intervals.size());
  for (const Interval& interval : intervals)
    counts.push_back(started[first_from(interval.end_ns)] - ended[first_from(interval.start_ns)]);
  return counts;
}

// The intervals that can stay sharp with `most` spans in all.
class SharpIntervals {
 public:
  SharpIntervals(std::span<const Sample> samples, const std::vector<Interval>& wanted, size_t most) {
    const std::vector<size_t> counts = count_overlaps(samples, wanted);
    std::vector<size_t> order(wanted.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t index) { return std::pair(counts[index], index); });
    std::vector<Interval> chosen;
    for (const size_t index : order) {
      if (counts[index] > most) break;
      most -= counts[index];
      chosen.push_back(wanted[index]);
    }
    std::ranges::sort(chosen);
    for (const Interval& interval : chosen) {
      if (apart_.empty() || apart_.back().end_ns < interval.start_ns) apart_.push_back(interval);
      apart_.back().end_ns = std::max(apart_.back().end_ns, interval.end_ns);
    }
  }

  [[nodiscard]] bool overlap(const Span& span) const {
    const auto next = std::ranges::upper_bound(apart_, span.start_ns, {}, &Interval::end_ns);
    return next != apart_.end() && next->start_ns < std::max(span.end_ns, span.start_ns + 1);
  }

  // The gap between two intervals in which a span lies that overlaps none.
  [[nodiscard]] Interval gap_of(const Span& span) const {
    const auto next = std::ranges::upper_bound(apart_, span.start_ns, {}, &Interval::end_ns);
    return {next == apart_.begin() ? 0 : (next - 1)->end_ns,
            next == apart_.end() ? kLatestTimeNs : next->start_ns};
  }

 private:
  std::vector<Interval> apart_;  // in order
};

double estimate_before(const Span& span, int64_t time_ns) {
  const auto weight = static_cast<double>(span.weight_ns);
  if (time_ns >= span.end_ns) return weight;
  if (time_ns <= span.start_ns) return 0;
  return weight * static_cast<double>(time_ns - span.start_ns) / static_cast<double>(span.duration_ns());
}

// Gives the sets of labels one number for each thread and state.
std::vector<size_t> number_tracks(std::span<const std::vector<Label>> label_sets) {
  std::map<std::vector<Label>, size_t> numbers;
  std::vector<size_t> tracks;
  for (std::vector<Label> labels : label_sets) {
    std::erase_if(labels, [](const Label& label) {
      return label.key != "thread" && label.key != "tid" && label.key != "state";
    });
    tracks.push_back(numbers.try_emplace(std::move(labels), numbers.size()).first->second);
  }
  return tracks;
}

class SpanMerger {
 public:
  SpanMerger(SharpIntervals sharp, int64_t latest_ns, std::vector<size_t> tracks)
      : sharp_(std::move(sharp)), latest_ns_(latest_ns), tracks_(std::move(tracks)) {}

  // Merges the `wanted` cheapest pairs, or fewer where a merge makes the next one dearer. Returns how many it merged.
  size_t merge_cheapest(std::span<Sample> samples, size_t wanted) {
    std::vector<float> costs;
    for (Sample& sample : samples) {
      // A sharp span in between must not keep its neighbours apart, or every sample would need a span for each gap.
      const Span* previous = nullptr;
      for (const Span& span : sample.spans) {
        if (sharp_.overlap(span)) continue;
        if (previous != nullptr) costs.push_back(cost_of(*previous, span));
        previous = &span;
      }
    }
    if (costs.empty()) return 0;
    const auto dearest = costs.begin() + static_cast<ptrdiff_t>(std::min(wanted, costs.size()) - 1);
    std::ranges::nth_element(costs, dearest);
    size_t left = wanted;
    for (Sample& sample : samples) merge_in(sample.spans, tracks_[sample.label_set], *dearest, left);
    for (auto& [place, change] : changes_)
      refit(std::exchange(change.merged, {}), std::exchange(change.original, {}));
    for (Sample& sample : samples) {
      sort_spans(sample.spans);
      if (sample.spans.capacity() > 2 * sample.spans.size()) sample.spans.shrink_to_fit();
    }
    return wanted - left;
  }

 private:
  // What merging does to one track in one gap between sharp intervals.
  struct Change {
    Spans original;
    std::vector<Span*> merged;
    double surplus_ns = 0;  // what has come from other gaps, less what has gone there
  };
  Change& change_at(size_t track, const Span& span) {
    return changes_[{track, sharp_.gap_of(span).start_ns}];
  }

  // The cost is the time that a merge moves, times how far. With this power of the age, the spans of a steady
  // program grow in proportion to their age.
  [[nodiscard]] float cost_of(const Span& first, const Span& second) const {
    const Span hull = hull_of(first, second);
    const auto moved_at = [&](int64_t ns) {
      return std::abs(estimate_before(first, ns) + estimate_before(second, ns) - estimate_before(hull, ns));
    };
    // Across a sharp interval either may move whole, and out of its true hull, so that is a last resort.
    constexpr double kCrossingFactor = 8;
    const double moved = sharp_.overlap(hull) ? kCrossingFactor * static_cast<double>(hull.weight_ns)
                                              : std::max(moved_at(std::min(first.end_ns, second.end_ns)),
                                                         moved_at(second.start_ns));
    const auto age = static_cast<double>(std::max<int64_t>(latest_ns_ - hull.end_ns, 0) + kRecentNs);
    return static_cast<float>(moved * static_cast<double>(hull.duration_ns()) / (age * std::sqrt(age)));
  }

  // Across a sharp interval one side takes the weight of both: that which leaves the track's time best in balance.
  Span merged(size_t track, const Span& first, const Span& second) {
    const Span hull = hull_of(first, second);
    if (!sharp_.overlap(hull)) return hull;
    double& early_ns = change_at(track, first).surplus_ns;
    double& late_ns = change_at(track, second).surplus_ns;
    const auto forward_ns = static_cast<double>(first.weight_ns);
    const auto back_ns = static_cast<double>(second.weight_ns);
    const double lead_ns = early_ns - late_ns;
    const bool goes_back = back_ns * (back_ns + lead_ns) < forward_ns * (forward_ns - lead_ns);
    early_ns += goes_back ? back_ns : -forward_ns;
    late_ns -= goes_back ? back_ns : -forward_ns;
    const Interval gap = sharp_.gap_of(goes_back ? first : second);
    return {std::max(hull.start_ns, gap.start_ns), std::min(hull.end_ns, gap.end_ns), hull.weight_ns};
  }

  void merge_in(Spans& spans, size_t track, float most_cost, size_t& left) {
    size_t kept = 0;
    Span* previous = nullptr;
    std::vector<Span*> results;
    for (const Span span : spans) {
      const bool is_sharp = sharp_.overlap(span);
      const float cost = is_sharp || previous == nullptr || left == 0 ? kNever : cost_of(*previous, span);
      if (cost <= most_cost) {
        if (results.empty() || results.back() != previous) {
          results.push_back(previous);
          change_at(track, *previous).original.push_back(*previous);
        }
        change_at(track, span).original.push_back(span);
        *previous = merged(track, *previous, span);
        --left;
        continue;
      }
      if (!is_sharp) previous = &spans[kept];
      spans[kept++] = span;
    }
    spans.resize(kept);
    for (Span* result : results) change_at(track, *result).merged.push_back(result);
  }

  SharpIntervals sharp_;
  int64_t latest_ns_;
  std::vector<size_t> tracks_;                            // by set of labels
  std::map<std::pair<size_t, int64_t>, Change> changes_;  // by track and start of the gap
};

}  // namespace

std::vector<Interval> slow_intervals(const std::vector<CallStats>& calls) {
  std::vector<Interval> intervals;
  for (const CallStats& stats : calls) {
    if (!stats.timing) continue;
    for (const SlowCall& call : stats.timing->slowest) intervals.push_back(interval_of(call));
  }
  return intervals;
}

size_t coarsen(std::span<Sample> samples, std::span<const std::vector<Label>> label_sets,
               std::vector<Interval> sharp, size_t most) {
  size_t count = count_spans(samples);
  if (count <= most) return count;
  const int64_t latest_ns = latest_time(samples);
  std::erase_if(sharp, [](const Interval& interval) { return interval.duration_ns() <= 0; });
  sharp.push_back({latest_ns - kRecentNs, latest_ns + 1});
  SpanMerger merger(SharpIntervals(samples, sharp, most / 2), latest_ns, number_tracks(label_sets));
  // A pass falls a little short of its aim, and another for the last few would cost as much as the first.
  const size_t aim = most * 2 / 3;
  while (count > most * 3 / 4) {
    const size_t merged = merger.merge_cheapest(samples, count - aim);
    if (merged == 0) break;
    count -= merged;
  }
  return count;
}

}  // namespace nexus::profile
