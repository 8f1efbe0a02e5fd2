// The tables that the loader uses. They are found without section headers, which an image in memory lacks.
#pragma once

#include <string_view>

#include "collector/symbols/binary.h"
#include "collector/symbols/elf_file.h"

namespace nexus::collector {

// The exported and the imported symbols, each with its name, which libelf owns.
std::vector<std::pair<Elf64_Sym, std::string_view>> dynamic_symbols(const Binary& binary, const ElfFile& elf);

}  // namespace nexus::collector
