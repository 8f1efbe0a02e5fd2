// Reads the attributes of DWARF entries. LLVM parses the references into a supplement of `dwz -m`, but does not
// follow them.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include <cstdint>
#include <string_view>

namespace nexus::collector {

class DwarfEntries {
 public:
  // `supplement` may be null.
  explicit DwarfEntries(llvm::DWARFContext* supplement) : supplement_(supplement) {}

  // These three give an empty result for an attribute that the entry lacks.
  [[nodiscard]] std::string_view text(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute) const;
  [[nodiscard]] llvm::DWARFDie target(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute) const;
  [[nodiscard]] static uint64_t number(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute);

  // An inlined copy or a definition leaves most attributes to the entries that it stems from. Returns the
  // nearest of them that has the attribute, or none.
  [[nodiscard]] llvm::DWARFDie holder_of(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute) const;
  // The last of those entries, which lies in the function's class or namespace.
  [[nodiscard]] llvm::DWARFDie declaration_of(llvm::DWARFDie entry) const;

  [[nodiscard]] std::string_view name_of(llvm::DWARFDie entry) const;
  [[nodiscard]] std::string_view linkage_name_of(llvm::DWARFDie entry) const;

 private:
  [[nodiscard]] llvm::DWARFDie origin_of(llvm::DWARFDie entry) const;

  llvm::DWARFContext* supplement_;
};

}  // namespace nexus::collector
