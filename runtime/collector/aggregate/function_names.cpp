#include "collector/aggregate/function_names.h"

#include "collector/symbols/demangle.h"
#include "profile/namesakes.h"

namespace nexus::collector {

FunctionNames names_of_namesakes(std::span<const Function* const> functions) {
  absl::flat_hash_map<std::string_view, size_t> counts;
  for (const Function* function : functions) ++counts[function->name];
  // They get the suffixes that reports would give to their frames.
  profile::Profile frames;
  std::vector<const Function*> candidates;
  for (const Function* function : functions) {
    if (function->symbol.empty() || counts[function->name] == 1) continue;
    frames.locations.push_back({0, 0, {{static_cast<uint32_t>(candidates.size()), 0}}});
    frames.functions.push_back({readable_name(function->symbol), function->symbol, function->source, 0});
    candidates.push_back(function);
  }
  const std::vector<std::string> suffixes = profile::suffixes_for_namesakes(frames);
  FunctionNames names;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (!suffixes[i].empty()) names[candidates[i]] = candidates[i]->name + suffixes[i];
  }
  return names;
}

}  // namespace nexus::collector
