// The names of the files that Nexus writes.
#pragma once

#include <string_view>

#include "base/text.h"
#include "wire/header.h"

namespace nexus::probe {

using PathText = base::Text<wire::kPathSize>;

// Makes a file's pattern absolute and fills in %h and %q{}; %p is left for the collector, as a child's differs.
// False with a warning if there is no such path. Under a ProcessLock.
bool resolve_file(std::string_view folder, std::string_view file, PathText& path);

// The open descriptor that a path such as /dev/stdout or /dev/fd/7 stands for, also through links. Else -1.
// The collector is handed it, since Yama and Docker do not let one process take another's.
int descriptor_named_by(const char* path);

}  // namespace nexus::probe
