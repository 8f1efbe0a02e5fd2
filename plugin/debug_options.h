// The switches that help to debug the plugin. All are off by default.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "options/glob.h"

namespace nexus::plugin {

struct DebugOptions {
  bool log = false;            // each decision, with the function's name
  bool print_before = false;   // a function's IR before it is instrumented
  bool print_after = false;    // and after
  bool verify = false;         // LLVM's verifier, and that every path leaves its scope exactly once
  bool deterministic = false;  // the result must not depend on the order of the functions
  std::vector<std::string> print_targets;  // globs that limit the log and the prints

  [[nodiscard]] bool shows(std::string_view name) const {
    return print_targets.empty() || std::ranges::any_of(print_targets, [&](const std::string& glob) {
             return options::glob_matches(glob, name);
           });
  }
};

struct DebugSwitch {
  std::string_view name;
  bool DebugOptions::* value;
};

inline constexpr DebugSwitch kDebugSwitches[] = {
    {"log", &DebugOptions::log},
    {"print-before", &DebugOptions::print_before},
    {"print-after", &DebugOptions::print_after},
    {"verify", &DebugOptions::verify},
    {"deterministic", &DebugOptions::deterministic},
};

}  // namespace nexus::plugin
