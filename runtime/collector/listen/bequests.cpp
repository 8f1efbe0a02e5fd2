#include "collector/listen/bequests.h"

#include <algorithm>

#include "options/glob.h"

namespace nexus::collector {

void Bequests::add(const Calls& calls, const Amounts& amounts) {
  for (const auto& [key, amount] : amounts) {
    HeapAmount& sum = allocated_[calls][key];
    sum.objects += amount.objects;
    sum.bytes += amount.bytes;
  }
}

void Bequests::add(const Bequests& more) {
  for (const auto& [calls, amounts] : more.allocated_) add(calls, amounts);
}

Part Bequests::part_for(const std::string& glob) {
  Part part;
  HeapLedger::extend(part.delta.layout);
  for (const auto& [calls, amounts] : allocated_) {
    const auto call = std::ranges::find_if(
        calls, [&](const auto& each) { return glob.empty() || options::glob_matches(glob, each.first); });
    if (call == calls.end() && !glob.empty()) continue;
    const Function* function = nullptr;
    if (call != calls.end())
      function = &functions_.try_emplace(call->first, Function{0, {}, call->first, {}, {}}).first->second;
    for (const auto& [stack, amount] : amounts) {
      SampleKey key = stack;
      key.function = function;
      if (function != nullptr) key.relation = call->second;
      add_values(part.delta.new_samples[std::move(key)], {amount.objects, amount.bytes});
    }
  }
  return part;
}

}  // namespace nexus::collector
