#include "collector/symbols/variable_names.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "collector/symbols/debug_files.h"
#include "collector/symbols/demangle.h"

namespace nexus::collector {

VariableNames::VariableNames(const Binary& binary) {
  add_variables(ElfFile(binary.file.get()));
  add_variables(ElfFile(find_separate_debug_file(binary).file.get()));
  std::ranges::sort(variables_, {},
                    [](const Variable& each) { return std::tie(each.start, each.name, each.origin); });
  variables_.erase(std::ranges::unique(variables_, {}, &Variable::start).begin(), variables_.end());
  tell_namesakes_apart();
}

void VariableNames::tell_namesakes_apart() {
  absl::flat_hash_map<std::string_view, std::vector<Variable*>> by_name;
  for (Variable& variable : variables_) by_name[variable.name].push_back(&variable);
  for (const auto& [name, namesakes] : by_name) {
    absl::flat_hash_map<std::string, int> counts;
    for (Variable* variable : namesakes) {
      std::string& origin = variable->origin;
      if (namesakes.size() == 1) origin.clear();
      if (const int number = ++counts[origin]; number > 1)
        absl::StrAppend(&origin, origin.empty() ? "#" : " #", number);
    }
  }
}

void VariableNames::add_variables(const ElfFile& elf) {
  const std::vector<ElfFile::Section> sections = elf.sections();
  for (const ElfFile::Section& table : sections) {
    if (table.header.sh_type != SHT_SYMTAB && table.header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = table.data();
    std::string_view file;
    GElf_Sym symbol;
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* text = elf_strptr(elf.get(), table.header.sh_link, symbol.st_name);
      const std::string_view name = text != nullptr ? text : "";
      // The local symbols of a source file follow its name.
      if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) file = base::file_name(name);
      // Virtual tables and type information are many, and hold no lock.
      if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF ||
          symbol.st_shndx > sections.size() || name.empty() || name.starts_with("_ZT") ||
          (sections[symbol.st_shndx - 1].header.sh_flags & SHF_WRITE) == 0) {
        continue;
      }
      variables_.push_back({symbol.st_value, symbol.st_size,
                            readable_name(std::string(name.substr(0, name.find('@')))),
                            std::string(GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? file : "")});
    }
  }
}

std::string VariableNames::name_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(variables_, address, {}, &Variable::start);
  if (after == variables_.begin()) return "";
  const Variable& variable = *std::prev(after);
  const uint64_t offset = address - variable.start;
  if (offset >= variable.size) return "";
  return variable.name + (offset != 0 ? "+" + std::to_string(offset) : "") +
         (variable.origin.empty() ? "" : " (" + variable.origin + ")");
}

}  // namespace nexus::collector
