#pragma once

#include <string>

#include "ir/fast_path.h"

namespace nexus::plugin {

// What is wrong with the inline code, or an empty string.
std::string find_fault(const FastPath& path);

}  // namespace nexus::plugin
