#include "collector/symbols/symbol_table.h"

#include <fcntl.h>
#include <gelf.h>

#include <algorithm>
#include <tuple>

namespace nexus::collector {

SymbolTable::SymbolTable(const Binary& binary) : has_debug_info_(add_symbols(binary.file.get())) {
  if (const std::string& id = binary.build_id; id.size() > 2) {
    const std::string path = "/usr/lib/debug/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug";
    if (const base::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC)); file)
      has_debug_info_ |= add_symbols(file.get());
  }
  std::ranges::sort(symbols_, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.start, symbol.obscurity, symbol.name);
  });
  const auto aliases = std::ranges::unique(symbols_, {}, &Symbol::start);
  symbols_.erase(aliases.begin(), aliases.end());
}

bool SymbolTable::add_symbols(int file) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file, ELF_C_READ, nullptr), &elf_end);
  size_t section_names = 0;
  if (elf == nullptr || elf_getshdrstrndx(elf.get(), &section_names) != 0) return false;
  bool has_dwarf = false;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if (const char* text = elf_strptr(elf.get(), section_names, header.sh_name)) {
      const std::string_view name = text;
      has_dwarf |= name.ends_with("debug_info") || name == ".gnu_debuglink";
    }
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const char* text = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (text == nullptr || names_.size() > UINT32_MAX) continue;
      const std::string_view versioned = text;
      const std::string_view name = versioned.substr(0, versioned.find('@'));
      const bool is_obsolete =
          name.size() != versioned.size() && versioned.find("@@") == std::string_view::npos;
      const auto underscores = static_cast<uint32_t>(std::min<size_t>(name.find_first_not_of('_'), 3));
      const uint32_t obscurity = (symbol.st_size == 0 ? 1U << 20 : 0) + (underscores << 16) +
                                 (GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? 1U << 15 : 0) +
                                 (is_obsolete ? 1U << 14 : 0) +
                                 static_cast<uint32_t>(std::min<size_t>(name.size(), 1000));
      symbols_.push_back({symbol.st_value, symbol.st_size, obscurity, static_cast<uint32_t>(names_.size())});
      (names_ += name) += '\0';
    }
  }
  return has_dwarf;
}

std::string_view SymbolTable::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after == symbols_.begin()) return {};
  const Symbol& symbol = *std::prev(after);
  // A name that is merely the nearest one would often be wrong.
  return address - symbol.start < std::max<uint64_t>(symbol.size, 1) ? &names_[symbol.name]
                                                                     : std::string_view{};
}

}  // namespace nexus::collector
