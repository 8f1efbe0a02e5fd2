#include "collector/symbols/variable_names.h"

#include <algorithm>

#include "collector/symbols/debug_files.h"
#include "collector/symbols/demangle.h"

namespace nexus::collector {

VariableNames::VariableNames(const Binary& binary) {
  add_variables(ElfFile(binary.file.get()));
  add_variables(ElfFile(find_separate_debug_file(binary).file.get()));
  std::ranges::sort(variables_, {}, &Variable::start);
}

void VariableNames::add_variables(const ElfFile& elf) {
  const std::vector<ElfFile::Section> sections = elf.sections();
  for (const ElfFile::Section& table : sections) {
    if (table.header.sh_type != SHT_SYMTAB && table.header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = table.data();
    GElf_Sym symbol;
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF ||
          symbol.st_shndx > sections.size() ||
          (sections[symbol.st_shndx - 1].header.sh_flags & SHF_WRITE) == 0) {
        continue;
      }
      if (const char* name = elf_strptr(elf.get(), table.header.sh_link, symbol.st_name)) {
        const std::string_view versioned = name;
        variables_.push_back(
            {symbol.st_value, symbol.st_size, std::string(versioned.substr(0, versioned.find('@')))});
      }
    }
  }
}

std::string VariableNames::name_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(variables_, address, {}, &Variable::start);
  if (after == variables_.begin()) return "";
  const Variable& variable = *std::prev(after);
  const uint64_t offset = address - variable.start;
  if (offset >= variable.size) return "";
  return readable_name(variable.symbol) + (offset != 0 ? "+" + std::to_string(offset) : "");
}

}  // namespace nexus::collector
