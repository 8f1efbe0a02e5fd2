#pragma once

#include <cstdint>
#include <sstream>
#include <string>

#include "base/system.h"

namespace nexus::collector {

// Where a process comes from. Ids are those of /proc, and both numbers are 0 if it does not tell.
struct Lineage {
  uint32_t parent = 0;
  uint64_t start_ticks = 0;  // since the machine's start; an exec does not change it
};

inline Lineage read_lineage(uint32_t pid) {
  const std::string text = base::read_whole("/proc/" + std::to_string(pid) + "/stat").value_or("");
  // The second field is the name, which may hold anything.
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  Lineage lineage;
  std::string other;
  fields >> other >> lineage.parent;
  for (int field = 5; field < 22; ++field) fields >> other;
  fields >> lineage.start_ticks;
  return lineage;
}

}  // namespace nexus::collector
