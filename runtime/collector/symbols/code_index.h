// Finds what DWARF says of an address. A linker leaves in it the code that it has dropped or folded, at addresses
// that other code has, so LLVM's own lookups, which take any claim, cannot be used.
#pragma once

#include <absl/container/node_hash_map.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDie.h>
#include <llvm/Object/ObjectFile.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "collector/symbols/range_index.h"

namespace nexus::collector {

// How well a range of the debug information agrees with the symbol at an address in it.
enum class Agreement : uint8_t { None, Inside, SameStart, Exact };
Agreement agreement_of(CodeRange claimed, const std::optional<CodeRange>& symbol);

// Only ranges that start in a section of code are in it.
class CodeIndex {
 public:
  using Rows = std::span<const llvm::DWARFDebugLine::Row>;
  struct Function {
    CodeRange range;
    llvm::DWARFDie entry;
  };
  struct Sequence {
    CodeRange range;
    Rows rows;  // not empty; the first is at the range's start
  };

  CodeIndex(llvm::DWARFContext& context, const llvm::object::ObjectFile& object);

  std::vector<llvm::DWARFUnit*> units_at(uint64_t address);
  std::vector<Function> functions_at(llvm::DWARFUnit& unit, uint64_t address);
  std::vector<Sequence> sequences_at(llvm::DWARFUnit& unit, uint64_t address);
  // The innermost inlined function first, and `function` last.
  std::vector<llvm::DWARFDie> inlined_at(llvm::DWARFDie function, uint64_t address);

 private:
  [[nodiscard]] bool is_code(uint64_t address) const;
  template <class Value>
  void add_ranges(llvm::DWARFDie entry, Value value, RangeIndex<Value>& index) const;

  llvm::DWARFContext& context_;
  std::vector<CodeRange> sections_;
  RangeIndex<llvm::DWARFUnit*> units_;
  absl::node_hash_map<const llvm::DWARFUnit*, RangeIndex<llvm::DWARFDie>> functions_;
  absl::node_hash_map<const llvm::DWARFUnit*, RangeIndex<Rows>> sequences_;
  absl::node_hash_map<const llvm::DWARFDebugInfoEntry*, RangeIndex<llvm::DWARFDie>> inlined_;
};

}  // namespace nexus::collector
