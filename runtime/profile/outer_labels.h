// A sample has one value for a key, which is the innermost call's. Each call around it that has the same key keeps its
// value under a key of its own.
#pragma once

#include <string>

namespace nexus::profile {

inline std::string outer_key(const std::string& key, const std::string& function) {
  return key + " in " + function;
}

// Until a recording names its functions, this character and a function's index stand for the name. No other key has it.
constexpr char kFunctionIndexMark = '\n';

}  // namespace nexus::profile
