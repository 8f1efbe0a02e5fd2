// The stubs through which a binary calls the functions of others. Linkers give them no symbols.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/symbols/elf_file.h"

namespace nexus::collector {

struct PltStub {
  uint64_t start;
  uint64_t size;
  std::string symbol;     // of the function that it jumps to
  uint64_t resolver = 0;  // instead of a symbol: the function that chooses one for this CPU
};

std::vector<PltStub> find_plt_stubs(const ElfFile& elf, uint16_t machine);

}  // namespace nexus::collector
