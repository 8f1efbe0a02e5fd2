#include "profile/growth.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace nexus::profile {
namespace {

constexpr uint64_t kLeastSpan = 8;
constexpr double kLeastExponent = 0.2;
constexpr double kFewestCalls = 5;
// Of two calls whose sizes are far apart, the larger must be the slower this often.
constexpr double kLeastAgreement = 0.85;

// The calls of one size. The logarithms are to the base 2.
struct SizePoint {
  uint64_t size;
  double log_size;
  double log_median;
  double log_fastest;
  const LatencyHistogram* durations;
};

// Here the mean work stands for both times.
std::vector<SizePoint> points_of_work(const CallStats& stats) {
  std::vector<SizePoint> points;
  for (const auto& [size, group] : stats.by_size) {
    if (size == 0 || group.calls == 0 || group.work.value_or(0) == 0) continue;
    const double log_work =
        std::log2(static_cast<double>(group.work.value_or(0)) / static_cast<double>(group.calls));
    points.push_back({size, std::log2(static_cast<double>(size)), log_work, log_work, nullptr});
  }
  return points;
}

std::vector<SizePoint> points_of(const CallStats& stats) {
  if (grows_by_work(stats)) return points_of_work(stats);
  std::vector<SizePoint> points;
  for (const auto& [size, group] : stats.by_size) {
    if (size == 0 || !group.timing) continue;
    const uint64_t median = percentiles_of(*group.timing).value_or(Percentiles{}).p50_ns;
    if (median == 0) continue;
    points.push_back({size, std::log2(static_cast<double>(size)), std::log2(static_cast<double>(median)),
                      std::log2(static_cast<double>(std::clamp<uint64_t>(group.timing->min_ns, 1, median))),
                      &group.timing->histogram});
  }
  return points;
}

// Between every two points whose sizes are far enough apart to outweigh the noise. They are sorted.
std::vector<double> slopes_between(const std::vector<SizePoint>& points, double SizePoint::* time) {
  std::vector<double> slopes;
  for (const SizePoint& small : points) {
    for (const SizePoint& large : points) {
      const double distance = large.log_size - small.log_size;
      if (distance > 0.9) slopes.push_back((large.*time - small.*time) / distance);
    }
  }
  std::ranges::sort(slopes);
  return slopes;
}

// A busy machine stretches only the calls that outlast a time slice, and fixed costs show only in the shortest. The
// slopes that cross such a bend scatter, while the others agree. So this is the middle of their densest part: a third
// of a few, and an eighth of many.
double typical_slope(const std::vector<double>& slopes) {
  const size_t width = std::max(std::min<size_t>((slopes.size() + 1) / 3, 12), slopes.size() / 8);
  if (slopes.size() <= 3) return slopes[slopes.size() / 2];
  size_t best = 0;
  for (size_t first = 1; first + width < slopes.size(); ++first) {
    if (slopes[first + width] - slopes[first] < slopes[best + width] - slopes[best]) best = first;
  }
  return (slopes[best + (width / 2)] + slopes[best + ((width + 1) / 2)]) / 2;
}

// On a busy machine the chance that a call loses its core rises with its length, which makes the medians rise too
// steeply. The fastest call of each size has lost the least. If those rise far less, the inputs are the cause instead.
double without_delays(const std::vector<SizePoint>& points, double slope) {
  constexpr double kLogOfTimeSlice = 19;  // half a millisecond
  constexpr double kMostFromDelays = 0.6;
  if (points.back().log_median < kLogOfTimeSlice) return slope;
  const double of_fastest = typical_slope(slopes_between(points, &SizePoint::log_fastest));
  return of_fastest < slope && slope - of_fastest < kMostFromDelays ? of_fastest : slope;
}

// Whether the calls in the top third of the range of sizes are, as a rule, slower than those in the bottom third.
bool are_large_calls_slower(const std::vector<SizePoint>& points) {
  const double third = (points.back().log_size - points.front().log_size) / 3;
  struct Counts {
    double small = 0;
    double large = 0;
  };
  std::map<uint64_t, Counts> by_duration;
  double calls = 0;
  for (const SizePoint& point : points) {
    for (const auto& [ns, count] : point.durations->counts()) {
      calls += static_cast<double>(count);
      if (point.log_size <= points.front().log_size + third)
        by_duration[ns].small += static_cast<double>(count);
      if (point.log_size >= points.back().log_size - third)
        by_duration[ns].large += static_cast<double>(count);
    }
  }
  Counts so_far;
  double agreeing = 0;
  for (const auto& [ns, counts] : by_duration) {
    agreeing += counts.large * so_far.small;
    so_far.small += counts.small;
    so_far.large += counts.large;
  }
  return calls >= kFewestCalls && agreeing >= kLeastAgreement * so_far.small * so_far.large;
}

// Whether most points lie near a line of that slope, as measured by how far the line rises.
bool lie_on_a_line(const std::vector<SizePoint>& points, double slope) {
  std::vector<double> heights;
  heights.reserve(points.size());
  for (const SizePoint& point : points) heights.push_back(point.log_median - (slope * point.log_size));
  std::ranges::sort(heights);
  const double middle_half = heights[heights.size() - 1 - (heights.size() / 4)] - heights[heights.size() / 4];
  return middle_half <= slope * (points.back().log_size - points.front().log_size) / 3;
}

}  // namespace

bool grows_by_work(const CallStats& stats) {
  return std::ranges::any_of(stats.by_size,
                             [](const auto& size) { return size.second.work.value_or(0) != 0; });
}

std::optional<double> growth_of(const CallStats& stats) {
  const std::vector<SizePoint> points = points_of(stats);
  if (points.empty() || points.back().size / kLeastSpan < points.front().size) return std::nullopt;
  const std::vector<double> slopes = slopes_between(points, &SizePoint::log_median);
  const double slope = without_delays(points, typical_slope(slopes));
  const auto rising = static_cast<double>(slopes.end() - std::ranges::upper_bound(slopes, 0.0));
  const bool follows_size =
      slope >= kLeastExponent && rising >= kLeastAgreement * static_cast<double>(slopes.size()) &&
      (grows_by_work(stats) || are_large_calls_slower(points)) && lie_on_a_line(points, slope);
  return follows_size ? std::optional(slope) : std::nullopt;
}

std::pair<uint64_t, uint64_t> fitted_sizes(const CallStats& stats) {
  const std::vector<SizePoint> points = points_of(stats);
  if (points.empty()) return {};
  return {points.front().size, points.back().size};
}

}  // namespace nexus::profile
