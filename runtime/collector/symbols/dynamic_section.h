// The tables that the loader uses. They are found without section headers, which an image in memory lacks.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "collector/symbols/binary.h"
#include "collector/symbols/elf_file.h"

namespace nexus::collector {

class DynamicSection {
 public:
  DynamicSection(const Binary& binary, const ElfFile& elf);

  // The exported and the imported symbols, in the order by which relocations refer to them.
  [[nodiscard]] std::span<const Elf64_Sym> symbols() const { return symbols_; }
  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const;

 private:
  std::span<const Elf64_Sym> symbols_;  // libelf owns these two
  std::string_view names_;
};

}  // namespace nexus::collector
