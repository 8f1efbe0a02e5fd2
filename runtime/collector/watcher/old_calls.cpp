#include "collector/watcher/old_calls.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

bool has_old_calls(const Function& function) {
  return function.info.has_auto_rate != 0 && function.info.slower_than_ns != 0;
}

}  // namespace

bool OldCalls::is_old(const Function& function, uint64_t age) {
  if (!is_old_call(host_.clock.to_ns(age), function.info.slower_than_ns)) return false;
  count_waits_ |= function.info.wall != 0;
  return true;
}

bool OldCalls::carries_old_call(const wire::ThreadSlot& slot, uint64_t now) {
  if (slot.carries.load(std::memory_order_acquire) % 2 == 0) return false;
  for (const wire::CarriedCall carried : slot.carried) {
    const Function* function = carried.function != 0 ? host_.functions.find(carried.function) : nullptr;
    if (function == nullptr) break;
    if (has_old_calls(*function) && is_old(*function, wire::age_of_call(carried.call, now))) return true;
  }
  return false;
}

std::vector<uint32_t> OldCalls::find_threads(uint64_t now) {
  for (; known_tallies_ < host_.blocks.tallies.size(); ++known_tallies_) {
    if (const Tally& tally = host_.blocks.tallies[known_tallies_]; has_old_calls(*tally.function))
      tallies_.push_back(tally);
  }
  count_waits_ = false;
  std::vector<uint32_t> tids;
  if (tallies_.empty() || host_.memory.header().paused.load() != 0) return tids;
  std::vector<uint32_t> slots;
  for (const Tally& tally : tallies_) {
    const uint64_t start = tally.shared->open_since.load(std::memory_order_relaxed);
    if (start != 0 && is_old(*tally.function, above(now, start))) slots.push_back(tally.slot);
  }
  std::ranges::sort(slots);
  for (const Slot& slot : host_.blocks.slots) {
    if (std::ranges::binary_search(slots, slot.number) || carries_old_call(*slot.shared, now))
      tids.push_back(slot.shared->tid.load());
  }
  return tids;
}

}  // namespace nexus::collector
