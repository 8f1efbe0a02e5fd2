#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/symbols/binary.h"
#include "collector/symbols/elf_file.h"
#include "collector/symbols/function_ranges.h"
#include "collector/symbols/range_index.h"

namespace nexus::collector {

// The symbols of a binary's code, with made-up ones such as "malloc@plt" for its stubs.
class SymbolTable {
 public:
  struct Match {
    uint64_t start;
    std::optional<CodeRange> extent;  // absent if the symbol has no size
    // Of several names for one function this is the one that users know: malloc, not __libc_malloc.
    std::string_view name;
    // The source file of a static function whose name another has too, or else empty.
    std::string_view file;
    // The other names at this address that may be functions in their own right, which the linker has folded.
    std::vector<std::string_view> others;
  };

  // `debug_file` is the descriptor of a file with more symbols of the same binary, or -1.
  SymbolTable(const Binary& binary, int debug_file);

  [[nodiscard]] std::optional<Match> find(uint64_t address);
  [[nodiscard]] std::vector<std::string_view> names() const;
  // Where the code starts that has no symbol and holds `address`.
  [[nodiscard]] uint64_t start_of_unnamed(uint64_t address);

 private:
  struct Symbol {
    uint64_t start;
    uint64_t end;        // of its section, if it has no size
    uint32_t obscurity;  // the lowest at an address wins
    uint32_t name;       // these two are offsets in names_
    uint32_t file;
    uint8_t type;
    uint8_t binding;
    bool has_size;
  };

  void add_tables(const ElfFile& elf);
  void add(const GElf_Sym& symbol, std::string_view versioned, uint64_t section_end, uint32_t file);
  void add_stubs(const ElfFile& elf);
  void sort();
  void keep_files_of_namesakes();
  uint32_t store(std::string_view text);
  [[nodiscard]] std::string_view text_at(uint32_t offset) const { return &names_[offset]; }
  bool covers(const Symbol& symbol, uint64_t address);
  const FunctionRanges& ranges();

  const Binary& binary_;
  std::vector<Symbol> symbols_;
  std::string names_{'\0'};
  std::optional<FunctionRanges> ranges_;
};

}  // namespace nexus::collector
