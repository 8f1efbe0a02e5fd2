#include "collector/aggregate/pending_calls.h"

#include <algorithm>

#include "collector/process/open_coroutines.h"

namespace nexus::collector {
namespace {

constexpr size_t kMostHeld = 16384;
// Work that is carried from a call may come long after it, and thousands of coroutines may end at once.
constexpr size_t kMostKept = 65536;

}  // namespace

void PendingCalls::hold(const CallIds& calls, Output& output, SampleKey key, const Values& values) {
  const auto [entry, is_new] = held_[calls[0]].try_emplace(Held{calls, &output, std::move(key)});
  add_values(entry->second, values);
  if (!is_new) return;
  ++held_count_;
  for (size_t outer = 1; outer < calls.size(); ++outer) inner_calls_.emplace(calls[outer], calls[0]);
}

void PendingCalls::keep(uint64_t call) {
  if (!kept_.insert(call).second) return;
  ++kept_so_far_;
  kept_in_order_.push_back(call);
  if (kept_in_order_.size() > kMostKept) {
    kept_.erase(kept_in_order_.front());
    kept_in_order_.pop_front();
  }
  const auto release = [&](uint64_t innermost) {
    const auto samples = held_.find(innermost);
    if (samples == held_.end()) return;
    held_count_ -= absl::erase_if(samples->second, [&](const auto& entry) {
      if (std::ranges::find(entry.first.calls, call) == entry.first.calls.end()) return false;
      entry.first.output->add(entry.first.key, entry.second);
      return true;
    });
    if (samples->second.empty()) held_.erase(samples);
  };
  release(call);
  const auto [first, last] = inner_calls_.equal_range(call);
  std::for_each(first, last, [&](const auto& entry) { release(entry.second); });
  inner_calls_.erase(first, last);
}

void PendingCalls::read_verdicts() {
  for (Ring& ring : host_.blocks.verdict_rings) {
    const uint64_t count = ring.reader.available();
    if (count > ring.reader.capacity()) return host_.memory.note_damage();
    std::vector<uint64_t> calls(count);
    ring.reader.pop(calls.data(), count);
    if (!host_.memory.check(ring.shared)) return;
    for (const uint64_t call : calls) keep(call);
  }
}

void PendingCalls::keep_open_slow_calls() {
  if (!host_.memory.is_intact()) return;
  const OpenCoroutines coroutines = find_open_coroutines(host_);
  const uint64_t now = host_.clock.now();
  for (const auto& [call, entry] : coroutines) {
    if (entry.is_slow(host_, now)) keep(call);
  }
  for (const Tally& tally : host_.blocks.tallies) {
    const uint64_t threshold_ns = tally.function->info.slower_than_ns;
    const uint64_t start = threshold_ns != 0 ? tally.shared->open_since.load() : 0;
    if (start > 1 && start < now && !coroutines.contains(start) &&
        host_.clock.to_ns(now - start) >= threshold_ns)
      keep(start);
  }
}

absl::flat_hash_set<uint64_t> PendingCalls::find_open() {
  absl::flat_hash_set<uint64_t> open;
  for (const Tally& tally : host_.blocks.tallies) open.insert(tally.shared->open_since.load());
  for (const auto& [call, entry] : find_open_coroutines(host_)) open.insert(call);
  // A call that has ended since the last reading has left its verdict by now.
  read_verdicts();
  return open;
}

uint64_t PendingCalls::make_room() {
  const absl::flat_hash_set<uint64_t> open = find_open();
  const auto is_open = [&](const auto& entry) {
    return std::ranges::any_of(entry.first.calls, [&](uint64_t call) { return open.contains(call); });
  };
  uint64_t lost = 0;
  for (const bool spares_open : {true, false}) {
    const size_t target = spares_open ? kMostHeld / 2 : kMostHeld * 3 / 4;
    for (auto call = held_.begin(); call != held_.end() && held_count_ > target;) {
      if (spares_open && std::ranges::any_of(call->second, is_open)) {
        ++call;
        continue;
      }
      if (!spares_open) {
        for (const auto& [held, values] : call->second) lost += values[0];
      }
      held_count_ -= call->second.size();
      call = held_.erase(call);
    }
  }
  std::erase_if(inner_calls_, [&](const auto& entry) { return !held_.contains(entry.second); });
  return lost;
}

uint64_t PendingCalls::settle() {
  read_verdicts();
  uint64_t lost = held_count_ > kMostHeld ? make_room() : 0;
  uint64_t lost_verdicts = 0;
  for (const Ring& ring : host_.blocks.verdict_rings) lost_verdicts += ring.shared->lost.load();
  if (host_.memory.is_intact()) lost += lost_verdicts - std::exchange(lost_verdicts_, lost_verdicts);
  return lost;
}

}  // namespace nexus::collector
