#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collector/symbols/binary.h"

namespace nexus::collector {

// A binary's function symbols, and those of its debug file under /usr/lib/debug. Of several names for one
// function it picks the one that users know: malloc, not __libc_malloc.
class SymbolTable {
 public:
  explicit SymbolTable(const Binary& binary);

  // Empty if no symbol covers the address.
  [[nodiscard]] std::string_view find(uint64_t address) const;
  [[nodiscard]] bool has_debug_info() const { return has_debug_info_; }

 private:
  struct Symbol {
    uint64_t start;
    uint64_t size;
    uint32_t obscurity;
    uint32_t name;  // offset in names_
  };
  // Returns whether the file has DWARF, or a link to it.
  bool add_symbols(int file);

  std::vector<Symbol> symbols_;
  std::string names_;
  bool has_debug_info_;
};

}  // namespace nexus::collector
