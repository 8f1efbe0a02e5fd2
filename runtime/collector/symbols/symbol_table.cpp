#include "collector/symbols/symbol_table.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "collector/symbols/dynamic_section.h"
#include "collector/symbols/plt_stubs.h"

namespace nexus::collector {
namespace {

// A function may hold this many symbols of its own, such as second entries, and still be found after them.
constexpr int kMostNested = 8;

// Assemblers mark kinds of content with names such as $x, and mold calls its stubs NAME$plt.
bool is_mark(std::string_view name) {
  return name.empty() || name.starts_with('$') || name.starts_with(".L") || name.ends_with("$plt") ||
         name.ends_with("$pltgot");
}

uint32_t obscurity_of(const GElf_Sym& symbol, std::string_view name, bool is_obsolete) {
  const auto underscores = static_cast<uint32_t>(std::min<size_t>(name.find_first_not_of('_'), 3));
  return (GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE ? 1U << 19 : 0) + (symbol.st_size == 0 ? 1U << 20 : 0) +
         (underscores << 16) + (GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? 1U << 15 : 0) +
         (is_obsolete ? 1U << 14 : 0) + static_cast<uint32_t>(std::min<size_t>(name.size(), 1000));
}

}  // namespace

SymbolTable::SymbolTable(const Binary& binary, int debug_file) : binary_(binary) {
  const ElfFile elf(binary.file.get());
  add_tables(elf);
  if (symbols_.empty()) {
    for (const auto& [symbol, name] : dynamic_symbols(binary, elf)) {
      const Elf64_Phdr* code = binary.code_segment_at(symbol.st_value);
      if (code != nullptr) add(symbol, name, code->p_vaddr + code->p_memsz, 0);
    }
  }
  add_tables(ElfFile(debug_file));
  add_stubs(elf);
  sort();
  keep_files_of_namesakes();
}

uint32_t SymbolTable::store(std::string_view text) {
  if (names_.size() > UINT32_MAX) return 0;
  const auto offset = static_cast<uint32_t>(names_.size());
  (names_ += text) += '\0';
  return offset;
}

void SymbolTable::add_tables(const ElfFile& elf) {
  const std::vector<ElfFile::Section> sections = elf.sections();
  for (const ElfFile::Section& table : sections) {
    if (table.header.sh_type != SHT_SYMTAB && table.header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = table.data();
    uint32_t file = 0;
    GElf_Sym symbol;
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), table.header.sh_link, symbol.st_name);
      if (name == nullptr) continue;
      // The local symbols of a source file follow its name.
      if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) file = store(name);
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx > sections.size()) continue;
      const GElf_Shdr& home = sections[symbol.st_shndx - 1].header;
      if ((home.sh_flags & SHF_EXECINSTR) != 0) add(symbol, name, home.sh_addr + home.sh_size, file);
    }
  }
}

void SymbolTable::add(const GElf_Sym& symbol, std::string_view versioned, uint64_t section_end,
                      uint32_t file) {
  const uint8_t type = GELF_ST_TYPE(symbol.st_info);
  const uint8_t binding = GELF_ST_BIND(symbol.st_info);
  const std::string_view name = versioned.substr(0, versioned.find('@'));
  if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || symbol.st_shndx == SHN_UNDEF ||
      is_mark(name)) {
    return;
  }
  const bool is_obsolete = name.size() != versioned.size() && versioned.find("@@") == std::string_view::npos;
  const bool has_size = symbol.st_size != 0;
  symbols_.push_back({symbol.st_value, has_size ? symbol.st_value + symbol.st_size : section_end,
                      obscurity_of(symbol, name, is_obsolete), store(name), binding == STB_LOCAL ? file : 0,
                      type, binding, has_size});
}

void SymbolTable::add_stubs(const ElfFile& elf) {
  absl::flat_hash_map<uint64_t, Symbol> resolvers;
  for (const Symbol& symbol : symbols_) {
    if (symbol.type != STT_GNU_IFUNC) continue;
    Symbol& best = resolvers.try_emplace(symbol.start, symbol).first->second;
    if (symbol.obscurity < best.obscurity) best = symbol;
  }
  for (PltStub& stub : find_plt_stubs(elf, binary_.machine)) {
    if (const auto found = resolvers.find(stub.resolver); stub.symbol.empty() && found != resolvers.end())
      stub.symbol = text_at(found->second.name);
    if (stub.symbol.empty()) continue;
    symbols_.push_back(
        {stub.start, stub.start + stub.size, 0, store(stub.symbol + "@plt"), 0, STT_FUNC, STB_WEAK, true});
  }
}

void SymbolTable::sort() {
  std::ranges::sort(symbols_, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.start, symbol.obscurity, symbol.name);
  });
  // A symbol with no size inside a function is one of its labels.
  uint64_t covered_to = 0;
  size_t kept = 0;
  for (const Symbol& symbol : symbols_) {
    if (symbol.has_size) covered_to = std::max(covered_to, symbol.end);
    if (symbol.has_size || symbol.start >= covered_to) symbols_[kept++] = symbol;
  }
  symbols_.resize(kept);
}

void SymbolTable::keep_files_of_namesakes() {
  constexpr uint64_t kSeveral = UINT64_MAX;
  absl::flat_hash_map<std::string_view, uint64_t> starts;
  for (const Symbol& symbol : symbols_) {
    if (symbol.file == 0) continue;
    uint64_t& start = starts.try_emplace(text_at(symbol.name), symbol.start).first->second;
    if (start != symbol.start) start = kSeveral;
  }
  for (Symbol& symbol : symbols_) {
    if (symbol.file != 0 && starts[text_at(symbol.name)] != kSeveral) symbol.file = 0;
  }
}

const FunctionRanges& SymbolTable::ranges() { return ranges_ ? *ranges_ : ranges_.emplace(binary_); }

// A symbol with no size reaches to the next one, unless the unwind tables show that its function ends sooner.
bool SymbolTable::covers(const Symbol& symbol, uint64_t address) {
  if (address >= symbol.end || symbol.has_size) return address < symbol.end;
  return ranges().start_before(address) <= symbol.start &&
         ranges().start_of(address) == ranges().start_of(symbol.start);
}

std::optional<SymbolTable::Match> SymbolTable::find(uint64_t address) {
  auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after != symbols_.begin() && !std::prev(after)->has_size) {
    // The labels of a function in assembly come after its name.
    const std::optional<uint64_t> function = ranges().start_of(address);
    const auto named = std::ranges::equal_range(symbols_, function.value_or(0), {}, &Symbol::start);
    if (function && !named.empty()) after = named.end();
  }
  for (int skipped = 0; after != symbols_.begin() && skipped <= kMostNested; ++skipped) {
    const auto best = std::ranges::lower_bound(symbols_, std::prev(after)->start, {}, &Symbol::start);
    if ((skipped == 0 || best->has_size) && covers(*best, address)) {
      Match match{best->start, {}, text_at(best->name), text_at(best->file), {}};
      if (best->has_size) match.extent = {best->start, best->end};
      for (const Symbol& other : std::span(best + 1, after)) {
        // In C a weak symbol is an alias. In C++ it is an inline function or a template.
        const bool is_weak = other.binding == STB_WEAK || best->binding == STB_WEAK;
        if (other.type == STT_FUNC && other.end == best->end &&
            (!is_weak || text_at(other.name).starts_with("_Z"))) {
          match.others.push_back(text_at(other.name));
        }
      }
      return match;
    }
    after = best;
  }
  return std::nullopt;
}

std::vector<std::string_view> SymbolTable::names() const {
  std::vector<std::string_view> names;
  names.reserve(symbols_.size());
  for (const Symbol& symbol : symbols_) names.push_back(text_at(symbol.name));
  return names;
}

uint64_t SymbolTable::start_of_unnamed(uint64_t address) {
  // With no unwind table either, nothing tells which addresses are one function.
  return ranges().start_of(address).value_or(address);
}

}  // namespace nexus::collector
