#include "collector/recording/other_threads.h"

namespace nexus::collector {
namespace {

// A sample that stands for longer than the kernel's longest tick is of one long system call.
constexpr uint64_t kLongestSampleNs = 11 * base::kMillisecond;
// Accounting bills any time within this long.
constexpr uint64_t kRememberedNs = 10 * base::kSecond;

}  // namespace

OtherThreads::Part OtherThreads::Part::take_until(uint64_t time_ns) {
  const uint64_t until_ns = std::clamp(time_ns, span.from_ns, span.until_ns);
  const auto share_of = [&](uint64_t value) {
    const uint64_t whole = span.until_ns - span.from_ns;
    if (until_ns == span.until_ns) return value;
    return static_cast<uint64_t>(((__uint128_t{value} * (until_ns - span.from_ns)) + (whole / 2)) / whole);
  };
  const Part taken{{span.from_ns, until_ns}, share_of(count), share_of(ns), share_of(observations), 0};
  *this = {
      {until_ns, span.until_ns}, count - taken.count, ns - taken.ns, observations - taken.observations, 0};
  return taken;
}

void OtherThreads::hold(Recording& recording, Selection::Choice choice, const Sample& sample,
                        const Values& values) {
  const Span span{sample.span.from_ns, std::max(sample.span.from_ns, sample.span.until_ns)};
  const uint64_t length_ns = span.until_ns - span.from_ns;
  const bool is_moment =
      length_ns == 0 || (sample.activity == Activity::Running && length_ns <= kLongestSampleNs);
  const uint64_t moment_ns =
      std::max<uint64_t>(std::clamp(sample.context.time_ns, span.from_ns, span.until_ns), 1);
  held_[{&recording, std::move(choice.key), std::move(choice.awaited), sample.context.tid}].push_back(
      {span, values[kSampleCount], values[kTime], values[kObservations], is_moment ? moment_ns : 0});
  ++part_count_;
}

void OtherThreads::note_slow(Recording& recording, const Call& call, bool may_suspend) {
  slow_calls_[{&recording, kAnyThread}][call.id] = call.span;
  if (!may_suspend) slow_calls_[{&recording, call.tid}][call.id] = call.span;
}

OtherThreads::Stretches OtherThreads::stretches_of(const SlowCalls& calls) {
  Stretches all;
  for (const auto& [id, span] : calls) all.push_back({span, id.first});
  std::ranges::sort(all, {}, [](const Stretch& stretch) { return stretch.span.from_ns; });
  Stretches apart;
  for (Stretch stretch : all) {
    if (!apart.empty()) stretch.span.from_ns = std::max(stretch.span.from_ns, apart.back().span.until_ns);
    if (stretch.span.from_ns < stretch.span.until_ns) apart.push_back(stretch);
  }
  return apart;
}

std::vector<OtherThreads::Part> OtherThreads::keep_in(const Stretches& stretches,
                                                      const std::vector<Part>& parts, Recording& recording,
                                                      RowKey key) {
  return take_out(stretches, parts, [&](const Part& part, const Stretch& in) {
    const Span span{std::max(part.span.from_ns, in.span.from_ns),
                    std::min(part.span.until_ns, in.span.until_ns)};
    // The first label names the function.
    key.labels.front().number = in.function;
    Values values{part.count, part.ns};
    values[kObservations] = part.observations;
    if (part.ns != 0) recording.add(key, Amount::of(values, span));
  });
}

std::vector<OtherThreads::Part> OtherThreads::take_out(
    const Stretches& stretches, const std::vector<Part>& parts,
    absl::FunctionRef<void(const Part&, const Stretch&)> take) {
  std::vector<Part> rest;
  for (Part part : parts) {
    const uint64_t from_ns = part.moment_ns != 0 ? part.moment_ns : part.span.from_ns;
    auto next = std::ranges::upper_bound(stretches, from_ns, {},
                                         [](const Stretch& each) { return each.span.until_ns; });
    if (part.moment_ns != 0 && next != stretches.end() && next->span.from_ns <= from_ns) {
      take(part, *next);
      continue;
    }
    for (; part.moment_ns == 0 && next != stretches.end() && next->span.from_ns < part.span.until_ns;
         ++next) {
      rest.push_back(part.take_until(next->span.from_ns));
      take(part.take_until(next->span.until_ns), *next);
    }
    rest.push_back(part);
  }
  return rest;
}

uint64_t OtherThreads::settle(const Batch& batch, const absl::flat_hash_set<CallId>& open,
                              const PendingCalls& calls) {
  // Every call that began before this is known to be slow, or has ended fast.
  uint64_t decided_ns = batch.listed_at_ns;
  for (const Call& call : batch.calls) {
    if (call.is_open && !call.is_slow) decided_ns = std::min(decided_ns, call.span.from_ns);
  }
  absl::flat_hash_map<std::pair<Recording*, uint32_t>, Stretches> stretches;
  for (auto& [whose, slow] : slow_calls_) {
    stretches[whose] = stretches_of(slow);
    std::erase_if(slow, [&](const auto& call) { return call.second.until_ns + kRememberedNs < decided_ns; });
  }
  absl::erase_if(slow_calls_, [](const auto& entry) { return entry.second.empty(); });
  part_count_ = 0;
  for (auto entry = held_.begin(); entry != held_.end();) {
    const auto& [recording, key, own_calls, tid] = entry->first;
    std::vector<Part>& parts = entry->second;
    if (calls.is_any_kept(own_calls)) {
      parts.clear();
    } else if (std::ranges::none_of(own_calls, [&](CallId call) { return open.contains(call); })) {
      // The edges of a wait are known only roughly, so one beside the thread's own call may seem to reach into it.
      parts = take_out(stretches[{recording, tid}], parts, [](const Part&, const Stretch&) {});
      parts = keep_in(stretches[{recording, kAnyThread}], parts, *recording, key);
      std::erase_if(parts, [&](const Part& part) { return part.ns == 0 || part.span.until_ns < decided_ns; });
    }
    part_count_ += parts.size();
    if (const auto settled = entry++; parts.empty()) held_.erase(settled);
  }
  return make_room();
}

// The older half goes, until a quarter of the room is free.
uint64_t OtherThreads::make_room() {
  if (!is_crowded()) return 0;
  uint64_t lost = 0;
  while (held_.size() > kMostKeys * 3 / 4 || part_count_ > kMostParts * 3 / 4) {
    std::vector<uint64_t> ends_ns;
    for (const auto& [key, parts] : held_) {
      for (const Part& part : parts) ends_ns.push_back(part.span.until_ns);
    }
    const auto middle = ends_ns.begin() + (std::ssize(ends_ns) / 2);
    std::ranges::nth_element(ends_ns, middle);
    for (auto& [key, parts] : held_) {
      part_count_ -= std::erase_if(parts, [&](const Part& part) {
        lost += part.span.until_ns <= *middle ? part.count : 0;
        return part.span.until_ns <= *middle;
      });
    }
    absl::erase_if(held_, [](const auto& entry) { return entry.second.empty(); });
  }
  return lost;
}

}  // namespace nexus::collector
