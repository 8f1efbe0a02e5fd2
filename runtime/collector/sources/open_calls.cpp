#include "collector/sources/open_calls.h"

#include <algorithm>
#include <vector>

namespace nexus::collector {

Scopes OpenCalls::scopes_of(const Slot* slot) const {
  const auto own = slot != nullptr ? by_slot.find(slot->number) : by_slot.end();
  Scopes scopes = own != by_slot.end() ? own->second : Scopes();
  scopes.insert(scopes.end(), of_all_threads.begin(), of_all_threads.end());
  return scopes;
}

bool OpenCalls::is_open_elsewhere(uint32_t function, const Slot* slot) const {
  if (coroutines.contains(function)) return true;
  return std::ranges::any_of(by_slot, [&](const auto& entry) {
    return (slot == nullptr || entry.first != slot->number) &&
           std::ranges::find(entry.second, function, &Scope::function) != entry.second.end();
  });
}

OpenCalls find_open_calls(const Host& host) {
  OpenCalls open;
  if (host.functions.has_request())
    open.of_all_threads.push_back({wire::kRequestScope, wire::Relation::Other});
  if (host.memory.header().paused.load() != 0) return open;
  std::vector<uint32_t> of_all_threads;
  for (const Tally& tally : host.blocks.tallies) {
    if (tally.function->info.all_threads != 0 && tally.shared->has_open_call())
      of_all_threads.push_back(tally.function->index);
    if (tally.shared->open_coroutines.load() != 0) open.coroutines.insert(tally.function->index);
    const uint64_t start = tally.shared->open_since.load();
    if (start == 0) continue;
    const uint32_t function = tally.function->index;
    const std::optional<wire::CallLabels> own =
        host.blocks.labels.of_latest_call(tally.slot, function, start);
    open.by_slot[tally.slot].push_back(
        {.function = function,
         .call = tally.call_id(start),
         .labels = own ? host.blocks.labels.labels(function, own->ids) : nullptr});
  }
  for (auto& [slot, scopes] : open.by_slot) std::ranges::sort(scopes, std::greater{}, &Scope::call);
  std::ranges::sort(of_all_threads);
  of_all_threads.erase(std::ranges::unique(of_all_threads).begin(), of_all_threads.end());
  for (const uint32_t function : of_all_threads)
    open.of_all_threads.push_back({function, wire::Relation::Other});
  return open;
}

}  // namespace nexus::collector
