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
constexpr size_t kMostSpares = 1024;
// A sample stands for other waits only if they are this close to it.
constexpr uint64_t kReachOfSpare = 2 * base::kSecond;

uint64_t end_of_stretch(const Stretch& stretch) { return stretch.span.until_ns; }

auto first_after(std::span<const Stretch> stretches, uint64_t time_ns) {
  return std::ranges::upper_bound(stretches, time_ns, {}, end_of_stretch);
}

bool touches(Span one, Span other) { return one.from_ns <= other.until_ns && other.from_ns <= one.until_ns; }

// The span of a sample reaches a little beyond what the thread really did. But a marked wait has exact times, and so have
// the looks at any sleep.
bool may_lie_in(const Stretch& stretch, const Wake& wake, Span span) {
  if (stretch.wake != nullptr && stretch.contention == nullptr)
    return common_part(stretch.wake->span, span).length_ns() != 0;
  return !stretch.is_asleep || touches(stretch.seen, wake.span) ||
         common_part(stretch.span, wake.span).length_ns() > kSlackOfSpans;
}

bool is_brief(const Wake& wake) { return wake.span.length_ns() <= kSlackOfSpans; }
bool is_running(const Stretch& stretch) { return !stretch.is_asleep && !stretch.waits_for_cpu; }

// Whether the stack is one that the waker had during the wait. A wait for a CPU has that of the thread's next sample.
bool has_stack_of_wait(const Stretch& stretch, const Wake& wake) {
  if (stretch.is_asleep || stretch.stack == nullptr || touches(stretch.seen, wake.span)) return true;
  return stretch.waits_for_cpu ? !is_brief(wake) : stretch.span.length_ns() > kSlackOfSpans;
}

template <class Predicate>
const Stretch* nearest_stretch(std::span<const Stretch> stretches, Span span, Predicate is_wanted) {
  const size_t middle = static_cast<size_t>(first_after(stretches, span.from_ns) - stretches.begin());
  const size_t first = above(middle, kMostMisses);
  const Stretch* nearest = nullptr;
  uint64_t least_ns = kSlackOfSpans;
  for (const Stretch& each : stretches.subspan(first, std::min(2 * kMostMisses, stretches.size() - first))) {
    const uint64_t ns = above(each.span.from_ns, span.until_ns) + above(span.from_ns, each.span.until_ns);
    if (ns >= least_ns || !is_wanted(each)) continue;
    least_ns = ns;
    nearest = &each;
  }
  return nearest;
}

// A brief wait with one look stands for the moment of that look. The same round has looked at the waker, so this is
// its sleep at that moment, or null.
const Stretch* sleep_at_only_look(std::span<const Stretch> stretches, const Wake& wake) {
  if (wake.seen.from_ns != wake.seen.until_ns || !is_brief(wake)) return nullptr;
  return nearest_stretch(stretches, wake.seen, [&](const Stretch& each) {
    return each.is_asleep && touches(each.seen, wake.span) && may_lie_in(each, wake, wake.span);
  });
}

}  // namespace

void ThreadHistory::add(uint32_t tid, Stretch stretch) {
  stretch.span.until_ns = std::max(stretch.span.until_ns, stretch.span.from_ns + 1);
  now_ns_ = std::max(now_ns_, stretch.span.until_ns);
  Stretches& stretches = threads_[tid];
  const auto place = std::ranges::upper_bound(stretches, stretch.span.until_ns, {}, end_of_stretch);
  stretches.insert(place, std::move(stretch));
  if (spares_.size() > kMostSpares) spares_.clear();
  if (++size_ > kMostStretches) make_room();
}

void ThreadHistory::clear() {
  threads_ = {};
  spares_ = {};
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

// A sample from before or after the wait shows what the waker did then, so its time goes to one from within the wait. A wait
// may be too brief to have one. It then gets a sample of another such wait at the same place, or null.
const Stretch* ThreadHistory::stand_in_for(const Stretch& stretch, const Wake& wake) const {
  if (has_stack_of_wait(stretch, wake)) {
    if (is_running(stretch) && stretch.ns > wake.span.length_ns() && touches(stretch.seen, wake.span))
      spares_.insert_or_assign({wake.waker, wake.place}, stretch);
    return &stretch;
  }
  const Stretch* inside = nearest_stretch(of(wake.waker), stretch.span, [&](const Stretch& each) {
    return is_running(each) && touches(each.seen, wake.span);
  });
  if (inside != nullptr) return inside;
  const auto spare = spares_.find({wake.waker, wake.place});
  const Span reach{above(wake.span.from_ns, kReachOfSpare), wake.span.until_ns + kReachOfSpare};
  return spare != spares_.end() && touches(spare->second.seen, reach) ? &spare->second : nullptr;
}

std::vector<ThreadHistory::Overlap> ThreadHistory::during(const Wake& wake, Span span) const {
  span.until_ns = std::max(span.until_ns, span.from_ns + 1);
  const std::span<const Stretch> stretches = of(wake.waker);
  if (const Stretch* sleep = sleep_at_only_look(stretches, wake)) return {{sleep, span, span.length_ns()}};
  const auto may_count = [&](const Stretch& each) { return may_lie_in(each, wake, span); };
  std::vector<Overlap> overlaps;
  uint64_t known_ns = 0;
  size_t misses = 0;
  for (auto each = first_after(stretches, span.from_ns); each != stretches.end() && misses < kMostMisses;
       ++each) {
    const Span common = common_part(each->span, span);
    misses += common.length_ns() == 0 ? 1 : 0;
    const uint64_t ns = Shares(each->ns, each->span.length_ns()).take(common.length_ns());
    if (ns == 0 || !may_count(*each)) continue;
    const Stretch* shown = stand_in_for(*each, wake);
    if (shown == nullptr && !is_brief(wake)) continue;
    overlaps.push_back({shown, common, ns, each->waits_for_cpu});
    known_ns += ns;
  }
  const uint64_t unknown_ns = above(span.length_ns(), known_ns);
  const bool is_slack = unknown_ns <= std::max(kSlackOfSpans, span.length_ns() / 16);
  if (overlaps.empty()) {
    const Stretch* nearest = is_slack ? nearest_stretch(stretches, span, may_count) : nullptr;
    if (nearest == nullptr) return {{nullptr, span, unknown_ns}};
    return {{stand_in_for(*nearest, wake), span, unknown_ns, nearest->waits_for_cpu}};
  }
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
    last.span = last.seen = both;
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
