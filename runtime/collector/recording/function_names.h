// Tells apart annotated functions that have the same qualified name.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>

#include "collector/process/functions.h"

namespace nexus::collector {

using FunctionNames = absl::flat_hash_map<const Function*, std::string>;

// The names of those annotated functions of a file that need more than their qualified name to be told apart:
// "put(int, char)", "run (parser.cpp)". The instantiations of a template do not, and so add up.
FunctionNames names_of_namesakes(std::span<const Function* const> functions);

}  // namespace nexus::collector
