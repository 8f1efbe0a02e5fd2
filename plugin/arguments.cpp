#include "arguments.h"

#include <llvm/ADT/StringExtras.h>

#include "options/spelling.h"

namespace nexus::plugin {
namespace {

bool read_debug_list(llvm::StringRef list, DebugOptions& debug, base::Message& error) {
  for (const std::string_view item : llvm::split(list, ',')) {
    const auto* found = std::ranges::find(kDebugSwitches, item, &DebugSwitch::name);
    if (found == std::end(kDebugSwitches)) {
      std::vector<std::string_view> names;
      for (const DebugSwitch& known : kDebugSwitches) names.push_back(known.name);
      error << "unknown debug switch '" << base::take(item, 60) << "'";
      options::append_choices(error, item, names);
      return false;
    }
    debug.*found->value = true;
  }
  return true;
}

}  // namespace

bool Arguments::read(std::string_view argument, base::Message& error) {
  const auto [key, value] = llvm::StringRef(argument).split('=');
  if (key == "debug") return read_debug_list(value, debug, error);
  if (key == "options") {
    globs.add_options(value);
    return true;
  }

  const std::pair<std::string_view, std::vector<std::string>*> lists[] = {
      {"profile", &globs.profile},
      {"trace", &globs.trace},
      {"exclude", &globs.exclude},
      {"print-target", &debug.print_targets}};
  const std::pair<std::string_view, bool*> flags[] = {
      {"disable", &disable}, {"skip-inlined", &skip_inlined}, {"count", &count}};
  std::vector<std::string_view> keys;
  for (const auto& [name, list] : lists) {
    keys.push_back(name);
    if (name != std::string_view(key)) continue;
    if (value.empty()) {
      error << "'" << name << "' needs a glob, as in " << name << "=db::*";
      return false;
    }
    list->push_back(value.str());
    return true;
  }
  for (const auto& [name, flag] : flags) {
    keys.push_back(name);
    if (name != std::string_view(key)) continue;
    if (name != argument) {
      error << "'" << name << "' takes no value";
      return false;
    }
    *flag = true;
    return true;
  }
  keys.insert(keys.end(), {"options", "debug"});
  error << "unknown key '" << base::take(key, 60) << "'";
  options::append_choices(error, key, keys);
  return false;
}

}  // namespace nexus::plugin
