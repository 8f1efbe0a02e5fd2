#pragma once

#include <string_view>

#include "base/text.h"
#include "wire/header.h"

namespace nexus::probe {

using PathText = base::Text<wire::kPathSize>;

// Makes a file's pattern absolute and fills in %h and %q{}; %p is left for the collector, as a child's differs.
// False with a warning if there is no such path. Under Process::lock.
bool resolve_file(std::string_view folder, std::string_view file, PathText& path);

}  // namespace nexus::probe
