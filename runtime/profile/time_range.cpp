#include "profile/time_range.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "profile/memory_types.h"
#include "profile/unused.h"

namespace nexus::profile {
namespace {

// value * part / whole, to the nearest.
int64_t scaled(int64_t value, int64_t part, int64_t whole) {
  __extension__ using Wide = __int128;
  const auto magnitude = static_cast<int64_t>(((Wide{std::abs(value)} * part) + (whole / 2)) / whole);
  return value < 0 ? -magnitude : magnitude;
}

int64_t weight_before(const Span& span, int64_t time_ns) {
  if (time_ns <= span.start_ns) return 0;
  if (time_ns >= span.end_ns) return span.weight_ns;
  return scaled(span.weight_ns, time_ns - span.start_ns, span.duration_ns());
}

// Each edge of a range is rounded by itself, so the range on its other side gets the very rest.
struct Cut {
  int64_t before_start = 0;
  int64_t before_end = 0;
  int64_t whole = 0;

  Cut(const Spans& spans, Interval range) {
    for (const Span& span : spans) {
      before_start += weight_before(span, range.start_ns);
      before_end += weight_before(span, range.end_ns);
      whole += span.weight_ns;
    }
  }
  [[nodiscard]] int64_t of(int64_t value) const {
    return whole == 0 ? 0 : scaled(value, before_end, whole) - scaled(value, before_start, whole);
  }
};

class BlurSum {
 public:
  BlurSum(Interval range, Interval covered) : range_(range), covered_(covered) {}

  void add(const Span& span, const Span& part) {
    constexpr int64_t kSharpNs = 2'000'000;
    const auto weight = static_cast<double>(part.weight_ns);
    all_ += weight;
    if (!is_near_cut(span) || std::abs(span.duration_ns() - span.weight_ns) <= kSharpNs) return;
    blurred_ += weight;
    durations_ += weight * static_cast<double>(span.duration_ns());
  }
  [[nodiscard]] RangeBlur result() const {
    if (blurred_ == 0) return {};
    return {.share = blurred_ / all_, .typical_ns = static_cast<int64_t>(durations_ / blurred_)};
  }

 private:
  // A merged span has moved, or taken in time from beyond its edges, by about as much as it is long.
  [[nodiscard]] bool is_near_cut(const Span& span) const {
    return (range_.start_ns > covered_.start_ns && span.start_ns - range_.start_ns < span.duration_ns()) ||
           (range_.end_ns < covered_.end_ns && range_.end_ns - span.end_ns < span.duration_ns());
  }

  Interval range_;
  Interval covered_;
  double all_ = 0;
  double blurred_ = 0;
  double durations_ = 0;
};

Spans spans_in(const Spans& spans, Interval range, BlurSum& blur) {
  Spans parts;
  for (const Span& span : spans) {
    const int64_t weight_ns = weight_before(span, range.end_ns) - weight_before(span, range.start_ns);
    if (weight_ns <= 0) continue;
    parts.push_back(
        {std::max(span.start_ns, range.start_ns), std::min(span.end_ns, range.end_ns), weight_ns});
    blur.add(span, parts.back());
  }
  return parts;
}

void drop_types_without_times(Profile& profile) {
  for (size_t type = profile.sample_types.size(); type-- > 0;) {
    if (has_times(profile, type)) continue;
    const auto offset = static_cast<ptrdiff_t>(type);
    profile.sample_types.erase(profile.sample_types.begin() + offset);
    for (Sample& sample : profile.samples) sample.values.erase(sample.values.begin() + offset);
    if (profile.default_type > type) --profile.default_type;
  }
}

void narrow_header(Profile& profile, Timeline& timeline, Interval range) {
  timeline.calls_in_range = slowest_calls(profile);
  std::erase_if(timeline.calls_in_range, [&](const RankedCall& ranked) {
    const Interval call = interval_of(ranked.call);
    return call.end_ns <= range.start_ns || call.start_ns >= range.end_ns;
  });
  profile.calls.clear();
  const Interval before = timeline.covered;
  timeline.covered = {std::clamp(range.start_ns, before.start_ns, before.end_ns),
                      std::clamp(range.end_ns, before.start_ns, before.end_ns)};
  profile.duration_ns = timeline.covered.duration_ns();
  const int64_t origin_ns = std::clamp<int64_t>(profile.time_ns, 0, timeline.covered.start_ns);
  timeline.range = {timeline.covered.start_ns - origin_ns, timeline.covered.end_ns - origin_ns};
}

}  // namespace

bool has_times(const Profile& profile, size_t type) {
  return profile.timeline && !is_memory_or_work(profile.sample_types[type]);
}

void drop_times(Profile& profile) {
  profile.timeline.reset();
  for (Sample& sample : profile.samples) sample.spans = Spans();
}

int64_t value_in(const Spans& spans, int64_t value, Interval range) { return Cut(spans, range).of(value); }

void for_each_span(const Spans& spans, int64_t value, absl::FunctionRef<void(const Span&, int64_t)> visit) {
  int64_t whole = 0;
  for (const Span& span : spans) whole += span.weight_ns;
  int64_t weight = 0;
  int64_t given = 0;
  for (const Span& span : spans) {
    weight += span.weight_ns;
    const int64_t part = scaled(value, weight, whole) - given;
    given += part;
    visit(span, part);
  }
}

Interval interval_of(const SlowCall& call) {
  const int64_t start_ns = std::clamp<int64_t>(call.start_ns, 0, kLatestTimeNs);
  const auto room_ns = static_cast<uint64_t>(kLatestTimeNs - start_ns);
  return {start_ns, start_ns + static_cast<int64_t>(std::min(call.duration_ns, room_ns))};
}

std::vector<RankedCall> slowest_calls(const Profile& profile) {
  std::vector<RankedCall> calls;
  if (profile.timeline) calls = profile.timeline->calls_in_range;
  for (const CallStats& stats : profile.calls) {
    if (!stats.timing) continue;
    int64_t rank = 0;
    for (const SlowCall& call : stats.timing->slowest) calls.push_back({stats.function, ++rank, call});
  }
  std::ranges::sort(calls, [](const RankedCall& a, const RankedCall& b) {
    return std::tie(b.call.duration_ns, a.function, a.rank) <
           std::tie(a.call.duration_ns, b.function, b.rank);
  });
  return calls;
}

RangeBlur keep_range(Profile& profile, Interval range) {
  if (!profile.timeline) return {};
  range.end_ns = std::max(range.end_ns, range.start_ns);
  BlurSum blur(range, profile.timeline->covered);
  narrow_header(profile, *profile.timeline, range);
  drop_types_without_times(profile);
  for (Sample& sample : profile.samples) {
    const Cut cut(sample.spans, range);
    for (int64_t& value : sample.values) value = cut.of(value);
    sample.spans = spans_in(sample.spans, range, blur);
  }
  std::erase_if(profile.samples, [](const Sample& sample) { return sample.spans.empty(); });
  drop_unused(profile);
  return blur.result();
}

}  // namespace nexus::profile
