// When the samples of a profile were taken. All times are nanoseconds since the epoch, so the profiles of several
// processes share one axis. Users count from Profile::time_ns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/call_stats.h"

namespace nexus::profile {

// It includes its start and excludes its end.
struct Interval {
  int64_t start_ns = 0;
  int64_t end_ns = 0;

  [[nodiscard]] int64_t duration_ns() const { return end_ns - start_ns; }
  auto operator<=>(const Interval&) const = default;
};

inline Interval hull_of(Interval a, Interval b) {
  return {std::min(a.start_ns, b.start_ns), std::max(a.end_ns, b.end_ns)};
}

// No time lies beyond this, so the difference of any two fits into a number.
constexpr int64_t kLatestTimeNs = (int64_t{1} << 62) - 1;

// A part of a sample, which is spread evenly over an interval. A sample's values are divided among its spans in
// proportion to their weights.
struct Span {
  int64_t start_ns = 0;
  int64_t end_ns = 0;  // not before the start
  // The thread time in it, which is above 0. It equals the duration until spans are merged.
  int64_t weight_ns = 0;

  [[nodiscard]] int64_t duration_ns() const { return end_ns - start_ns; }
  bool operator==(const Span&) const = default;
};

// One span in place of two. The first starts no later than the second.
inline Span hull_of(const Span& first, const Span& second) {
  return {first.start_ns, std::max(first.end_ns, second.end_ns), first.weight_ns + second.weight_ns};
}

// They are in the order of their starts, and may overlap.
using Spans = std::vector<Span>;

// Both keep the order.
void add_span(Spans& spans, const Span& span);
void add_spans(Spans& spans, const Spans& more);
// For adding many lists, which would take quadratic time in order. It returns false if sort_spans() must follow.
bool append_spans(Spans& spans, const Spans& more);
void sort_spans(Spans& spans);

// One of the slowest calls of a function.
struct RankedCall {
  std::string function;
  int64_t rank = 0;  // among that function's calls, as in the label `call`; 1 is the slowest
  SlowCall call;
  bool operator==(const RankedCall&) const = default;
};

// A profile has this if every sample that has a value of time also has spans.
struct Timeline {
  Interval covered;  // all spans lie in it

  // These two are set in a range of a profile, and no file has them.
  std::optional<Interval> range{};  // counted from the start of the whole
  // A range has no Profile::calls, since those count the whole run. These are the slowest calls that reach into it.
  std::vector<RankedCall> calls_in_range{};
  bool operator==(const Timeline&) const = default;
};

}  // namespace nexus::profile
