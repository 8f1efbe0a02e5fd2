#include "collector/recording/pending_calls.h"

namespace nexus::collector {

void PendingCalls::hold(Recording& recording, Selection::Choice choice, const Amount& amount) {
  const CallIds& calls = choice.awaited;
  HeldCall& innermost = held_[calls[0]];
  innermost.arrival = ++arrivals_;
  const auto [entry, is_new] = innermost.samples.try_emplace({&recording, std::move(choice.key), calls});
  entry->second.add(amount);
  if (!is_new) return;
  ++held_count_;
  for (size_t outer = 1; outer < calls.size(); ++outer) inner_calls_.emplace(calls[outer], calls[0]);
}

void PendingCalls::keep(CallId call) {
  // Work that is carried from a call may come long after it, and thousands of coroutines may end at once.
  constexpr size_t kMostKept = 65536;
  if (!kept_.insert(call).second) return;
  ++kept_so_far_;
  kept_in_order_.push_back(call);
  if (kept_in_order_.size() > kMostKept) {
    kept_.erase(kept_in_order_.front());
    kept_in_order_.pop_front();
  }
  const auto release = [&](CallId innermost) {
    const auto held = held_.find(innermost);
    if (held == held_.end()) return;
    held_count_ -= absl::erase_if(held->second.samples, [&](const auto& entry) {
      const auto& [recording, key, calls] = entry.first;
      if (std::ranges::count(calls, call) == 0) return false;
      recording->add(key, entry.second);
      return true;
    });
    if (held->second.samples.empty()) held_.erase(held);
  };
  release(call);
  const auto [first, last] = inner_calls_.equal_range(call);
  std::for_each(first, last, [&](const auto& entry) { release(entry.second); });
  inner_calls_.erase(first, last);
}

uint64_t PendingCalls::make_room(const absl::flat_hash_set<CallId>& open) {
  if (!is_crowded()) return 0;
  const auto is_open = [&](const auto& sample) {
    return std::ranges::any_of(std::get<CallIds>(sample.first),
                               [&](CallId call) { return open.contains(call); });
  };
  // The calls that have ended go first, and of each kind the oldest.
  std::vector<std::tuple<bool, uint64_t, CallId>> order;
  for (const auto& [call, held] : held_)
    order.emplace_back(std::ranges::any_of(held.samples, is_open), held.arrival, call);
  std::ranges::sort(order);
  uint64_t lost = 0;
  for (const auto& [is_wanted, arrival, call] : order) {
    if (held_count_ <= (is_wanted ? kMostHeld * 3 / 4 : kMostHeld / 2)) break;
    const auto node = held_.extract(call);
    held_count_ -= node.mapped().samples.size();
    for (const auto& [key, amount] : node.mapped().samples)
      lost += is_wanted ? amount.values[kSampleCount] : 0;
  }
  std::erase_if(inner_calls_, [&](const auto& entry) { return !held_.contains(entry.second); });
  return lost;
}

}  // namespace nexus::collector
