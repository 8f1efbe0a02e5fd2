// Finds the files that hold what was stripped from a binary, where GDB looks for them.
#pragma once

#include <string>

#include "base/system.h"
#include "collector/symbols/binary.h"

namespace nexus::collector {

DebugFile open_debug_file(const std::string& path);

// By the binary's build id, or else by its .gnu_debuglink. A file of another build is never taken.
DebugFile find_separate_debug_file(const Binary& binary);

// Keeps the separate debug file of `binary` for the function above, since names are read later and a new version may be
// installed meanwhile. One that is small enough is copied, so it may even be written over.
void hold_debug_file(Binary& binary);

// The symbols that Fedora and Android leave compressed in .gnu_debugdata, as a file of their own.
base::Descriptor unpack_mini_debug_info(const Binary& binary);

bool has_dwarf(int file);

// `dwz -m` moves what several debug files have in common into a supplement.
struct SupplementLink {
  std::string path;  // empty if `file` has no supplement
  std::string build_id;
};
SupplementLink supplement_link_of(int file);
DebugFile find_supplement(const SupplementLink& link, const std::string& linked_from);

}  // namespace nexus::collector
