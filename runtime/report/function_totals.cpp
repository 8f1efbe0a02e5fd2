#include "report/function_totals.h"

namespace nexus::report {

std::vector<FunctionTotal> function_totals(const profile::Profile& profile, const profile::FrameTable& table,
                                           size_t type) {
  std::vector<FunctionTotal> totals(table.names().size());
  for (uint32_t name = 0; name < totals.size(); ++name) totals[name].name = name;
  std::vector<const profile::Sample*> counted_in(totals.size());
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile.samples) {
    const int64_t value = sample.values[type];
    if (value == 0 || sample.locations.empty()) continue;
    table.names_of(sample, stack);
    totals[stack.back()].self += value;
    for (const uint32_t name : stack) {
      if (counted_in[name] != &sample) totals[name].total += value;
      counted_in[name] = &sample;
    }
  }
  return totals;
}

}  // namespace nexus::report
