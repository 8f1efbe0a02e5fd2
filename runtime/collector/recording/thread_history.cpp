#include "collector/recording/thread_history.h"

#include <algorithm>

#include "base/system.h"
#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

using Stretch = ThreadHistory::Stretch;

// The spans of samples are only as exact as two of the longest periods.
constexpr uint64_t kSlackOfSpans = 20 * base::kMillisecond;
// Spans may overlap and come a little out of order, so a search goes on for this many stretches beyond its end.
constexpr size_t kMostMisses = 16;
// A thread that has had no sample for this long has most likely ended.
constexpr uint64_t kQuietThread = 2 * base::kSecond;

uint64_t end_of_stretch(const Stretch& stretch) { return stretch.span.until_ns; }

auto first_after(std::span<const Stretch> stretches, uint64_t time_ns) {
  return std::ranges::upper_bound(stretches, time_ns, {}, end_of_stretch);
}

// A marked wait has exact times, unlike the span of its sample.
bool may_lie_in(const Stretch& stretch, Span span) {
  return stretch.wake == nullptr || stretch.contention != nullptr ||
         common_part(stretch.wake->span, span).length_ns() != 0;
}

const Stretch* nearest_stretch(std::span<const Stretch> stretches, Span span) {
  const size_t middle = static_cast<size_t>(first_after(stretches, span.from_ns) - stretches.begin());
  const size_t first = above(middle, kMostMisses);
  const Stretch* nearest = nullptr;
  uint64_t least_ns = kSlackOfSpans;
  for (const Stretch& each : stretches.subspan(first, std::min(2 * kMostMisses, stretches.size() - first))) {
    const uint64_t ns = above(each.span.from_ns, span.until_ns) + above(span.from_ns, each.span.until_ns);
    if (ns >= least_ns || !may_lie_in(each, span)) continue;
    least_ns = ns;
    nearest = &each;
  }
  return nearest;
}

}  // namespace

void ThreadHistory::add(uint32_t tid, Stretch stretch) {
  stretch.span.until_ns = std::max(stretch.span.until_ns, stretch.span.from_ns + 1);
  now_ns_ = std::max(now_ns_, stretch.span.until_ns);
  Stretches& stretches = threads_[tid];
  const auto place = std::ranges::upper_bound(stretches, stretch.span.until_ns, {}, end_of_stretch);
  stretches.insert(place, std::move(stretch));
  if (++size_ > kMostStretches) make_room();
}

void ThreadHistory::clear() {
  threads_ = {};
  size_ = 0;
}

std::span<const Stretch> ThreadHistory::of(uint32_t tid) const {
  const auto found = threads_.find(tid);
  return found != threads_.end() ? found->second : std::span<const Stretch>();
}

const std::string* ThreadHistory::name_at(uint32_t tid, uint64_t time_ns) const {
  const std::span<const Stretch> stretches = of(tid);
  if (stretches.empty()) return nullptr;
  return &std::min(first_after(stretches, time_ns), stretches.end() - 1)->thread;
}

std::vector<ThreadHistory::Overlap> ThreadHistory::during(uint32_t tid, Span span) const {
  span.until_ns = std::max(span.until_ns, span.from_ns + 1);
  const std::span<const Stretch> stretches = of(tid);
  std::vector<Overlap> overlaps;
  uint64_t known_ns = 0;
  size_t misses = 0;
  for (auto each = first_after(stretches, span.from_ns); each != stretches.end() && misses < kMostMisses;
       ++each) {
    const Span common = common_part(each->span, span);
    misses += common.length_ns() == 0 ? 1 : 0;
    const uint64_t ns = Shares(each->ns, each->span.length_ns()).take(common.length_ns());
    if (ns == 0 || !may_lie_in(*each, span)) continue;
    overlaps.push_back({&*each, common, ns});
    known_ns += ns;
  }
  const uint64_t unknown_ns = above(span.length_ns(), known_ns);
  const bool is_slack = unknown_ns <= std::max(kSlackOfSpans, span.length_ns() / 16);
  if (overlaps.empty()) return {{is_slack ? nearest_stretch(stretches, span) : nullptr, span, unknown_ns}};
  if (is_slack) return overlaps;
  const bool is_at_start =
      overlaps.front().span.from_ns - span.from_ns > span.until_ns - overlaps.back().span.until_ns;
  overlaps.insert(is_at_start ? overlaps.begin() : overlaps.end(), {nullptr, span, unknown_ns});
  return overlaps;
}

// Neighbours merge for as long as they last no longer than one part in `detail` of their age. One of them is drawn by its
// time, so no stack gains or loses on average.
void ThreadHistory::merge_old(Stretches& stretches, uint64_t detail) {
  Stretches merged;
  for (Stretch& next : stretches) {
    const Span both = merged.empty()
                          ? Span{0, UINT64_MAX}
                          : Span{std::min(merged.back().span.from_ns, next.span.from_ns), next.span.until_ns};
    if (both.length_ns() > above(now_ns_, both.until_ns) / detail) {
      merged.push_back(std::move(next));
      continue;
    }
    Stretch& last = merged.back();
    const uint64_t ns = last.ns + next.ns;
    if (random_() % std::max<uint64_t>(ns, 1) < next.ns) last = std::move(next);
    last.span = both;
    last.ns = ns;
  }
  size_ -= stretches.size() - merged.size();
  stretches = std::move(merged);
}

// The threads whose last samples came by `until_ns` must fit into `room`. Those with the oldest go first.
void ThreadHistory::forget_threads(uint64_t until_ns, size_t room) {
  std::vector<std::pair<uint64_t, uint32_t>> by_end;
  size_t used = 0;
  for (const auto& [tid, stretches] : threads_) {
    if (end_of_stretch(stretches.back()) > until_ns) continue;
    by_end.emplace_back(end_of_stretch(stretches.back()), tid);
    used += stretches.size();
  }
  std::ranges::sort(by_end);
  for (const auto& [end_ns, tid] : by_end) {
    if (used <= room) break;
    const size_t count = threads_.extract(tid).mapped().size();
    used -= count;
    size_ -= count;
  }
}

void ThreadHistory::make_room() {
  constexpr size_t kWanted = kMostStretches * 3 / 4;
  constexpr uint64_t kFairDetail = 128;
  for (uint64_t detail = 1024; detail != 0 && size_ > kWanted; detail /= 2) {
    if (detail == kFairDetail / 2) forget_threads(above(now_ns_, kQuietThread), kMostStretches / 8);
    for (auto& [tid, stretches] : threads_) merge_old(stretches, detail);
  }
  forget_threads(now_ns_, kWanted);
}

}  // namespace nexus::collector
