#include "collector/recording/function_names.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "collector/symbols/demangle.h"
#include "profile/namesakes.h"

namespace nexus::collector {
namespace {

// Whether the name has template arguments, of its own or of what it is part of.
bool is_instantiation(const std::string& name) {
  return absl::StrReplaceAll(name, {{"operator<=>", ""}, {"operator<<", ""}, {"operator<", ""}}).find('<') !=
         std::string::npos;
}

// The symbol and the file of a function. nexus-rewrite gives a symbol after the file, since GCC may choose another.
std::pair<std::string, std::string> origin_of(const Function& function) {
  const size_t mark = function.symbol.empty() ? function.source.rfind('@') : std::string::npos;
  if (mark == std::string::npos) return {function.symbol, function.source};
  return {function.source.substr(mark + 1), function.source.substr(0, mark)};
}

// A frame that is the same for all symbols which come from one definition.
profile::Function as_written(const Function& function) {
  const auto [symbol, file] = origin_of(function);
  const std::string full = readable_name(symbol);
  std::string parameters = is_instantiation(full) ? "" : profile::parameters_of({full, symbol, file, 0});
  // The C++ library's demangler may be too old for the symbol, as for those of modules.
  if (const std::string signature = signature_of(symbol);
      parameters.empty() && !is_instantiation(full) && signature.starts_with(full + "("))
    parameters = signature.substr(full.size());
  return {function.name, function.name + parameters, file, 0};
}

// What is left to differ is an inline namespace, an ABI tag, or the parameters of the function around a local class.
void spell_out_the_rest(std::span<const Function* const> functions, FunctionNames& names) {
  absl::flat_hash_map<std::string, std::vector<std::pair<const Function*, std::string>>> alike;
  for (const Function* function : functions) {
    std::string full = readable_name(origin_of(*function).first);
    // The number of a lambda depends on the file that includes it.
    if (full.empty() || is_instantiation(full) || full.find("$_") != std::string::npos) continue;
    alike[names.at(function)].emplace_back(function, std::move(full));
  }
  for (const auto& [name, group] : alike) {
    if (std::ranges::all_of(group, [&](const auto& entry) { return entry.second == group.front().second; }))
      continue;
    for (const auto& [function, full] : group) names[function] = full + name.substr(function->name.size());
  }
}

}  // namespace

FunctionNames names_of_namesakes(std::span<const Function* const> functions) {
  absl::flat_hash_map<std::string_view, size_t> counts;
  for (const Function* function : functions) ++counts[function->name];
  // They get the suffixes that reports would give to their frames.
  profile::Profile frames;
  std::vector<const Function*> candidates;
  for (const Function* function : functions) {
    if (counts[function->name] == 1) continue;
    frames.locations.push_back({0, 0, {{static_cast<uint32_t>(candidates.size()), 0}}});
    frames.functions.push_back(as_written(*function));
    candidates.push_back(function);
  }
  const std::vector<std::string> suffixes = profile::suffixes_for_namesakes(frames);
  FunctionNames names;
  for (size_t i = 0; i < candidates.size(); ++i) names[candidates[i]] = candidates[i]->name + suffixes[i];
  spell_out_the_rest(candidates, names);
  absl::erase_if(names, [](const auto& entry) { return entry.second == entry.first->name; });
  return names;
}

}  // namespace nexus::collector
