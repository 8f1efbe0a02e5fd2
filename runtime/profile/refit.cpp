#include "profile/refit.h"

#include <cmath>
#include <utility>

namespace nexus::profile {
namespace {

// The share of some spans' weight that lies before each moment. There is at least one span.
class Distribution {
 public:
  explicit Distribution(const Spans& spans) {
    std::vector<std::pair<int64_t, double>> changes;  // of the weight in a nanosecond
    changes.reserve(2 * spans.size());
    for (const Span& span : spans) {
      const int64_t duration_ns = std::max<int64_t>(span.duration_ns(), 1);
      const double density = static_cast<double>(span.weight_ns) / static_cast<double>(duration_ns);
      changes.insert(changes.end(), {{span.start_ns, density}, {span.start_ns + duration_ns, -density}});
    }
    std::ranges::sort(changes, {}, &std::pair<int64_t, double>::first);
    double density = 0;
    int64_t open = 0;
    points_.push_back({changes.front().first, 0});
    for (const auto& [ns, change] : changes) {
      if (ns != points_.back().ns)
        points_.push_back({ns, weight_ += density * static_cast<double>(ns - points_.back().ns)});
      open += change > 0 ? 1 : -1;
      density = open == 0 ? 0 : std::max(density + change, 0.0);
    }
    for (Point& point : points_) point.share /= weight();
  }

  [[nodiscard]] double weight() const { return std::max(weight_, 1.0); }
  [[nodiscard]] Interval hull() const { return {points_.front().ns, points_.back().ns}; }

  [[nodiscard]] double share_before(int64_t ns) const {
    const auto next = std::ranges::upper_bound(points_, ns, {}, &Point::ns);
    if (next == points_.begin() || next == points_.end()) return next == points_.begin() ? 0 : 1;
    const Point& last = *(next - 1);
    return std::lerp(last.share, next->share,
                     static_cast<double>(ns - last.ns) / static_cast<double>(next->ns - last.ns));
  }

  [[nodiscard]] int64_t time_of(double share) const {
    const auto next = std::ranges::upper_bound(points_, share, {}, &Point::share);
    if (next == points_.begin() || next == points_.end())
      return next == points_.begin() ? hull().start_ns : hull().end_ns;
    const Point& last = *(next - 1);
    return last.ns + std::llround(static_cast<double>(next->ns - last.ns) * (share - last.share) /
                                  (next->share - last.share));
  }

 private:
  struct Point {
    int64_t ns;
    double share;
  };
  std::vector<Point> points_;
  double weight_ = 0;
};

// Where an edge of the span belongs: at the moment by which as much should have passed as has passed by the edge.
int64_t fitted_edge(int64_t edge_ns, const Span& span, const Distribution& actual,
                    const Distribution& wanted) {
  constexpr double kToleranceNs = 2e6;
  const double share = actual.share_before(edge_ns);
  const double error_ns = (std::abs(share - wanted.share_before(edge_ns)) * wanted.weight()) - kToleranceNs;
  if (error_ns <= 0) return edge_ns;
  // A heavy span must not move more time than is out of place.
  const auto most_ns = static_cast<int64_t>(static_cast<double>(span.duration_ns()) *
                                            std::min(error_ns / static_cast<double>(span.weight_ns), 1.0));
  return edge_ns + std::clamp(wanted.time_of(share) - edge_ns, -most_ns, most_ns);
}

}  // namespace

void refit(std::span<Span* const> merged, const Spans& original) {
  if (merged.empty()) return;
  const Distribution wanted(original);
  int64_t end_ns = 0;
  for (const Span& span : original) end_ns = std::max(end_ns, span.end_ns);
  const auto inside = [&](int64_t ns) { return std::clamp(ns, wanted.hull().start_ns, end_ns); };
  Spans spans;
  for (const Span* span : merged)
    spans.push_back({inside(span->start_ns), inside(span->end_ns), span->weight_ns});
  // A span stays even between its edges, so one round goes only part of the way.
  constexpr int kRounds = 8;
  bool has_moved = true;
  for (int round = 0; round < kRounds && std::exchange(has_moved, false); ++round) {
    const Distribution actual(spans);
    for (Span& span : spans) {
      const Span fitted{inside(fitted_edge(span.start_ns, span, actual, wanted)),
                        inside(fitted_edge(span.end_ns, span, actual, wanted)), span.weight_ns};
      if (fitted.duration_ns() > 0) has_moved |= std::exchange(span, fitted) != fitted;
    }
  }
  for (size_t index = 0; index < spans.size(); ++index) *merged[index] = spans[index];
}

}  // namespace nexus::profile
