// Finds what DWARF says of an address. A linker leaves in it the code that it has dropped or folded, at addresses
// that other code has, so LLVM's own lookups, which take any claim, cannot be used.
#pragma once

#include <absl/container/flat_hash_map.h>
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

// A range that starts in no section of code is that of dropped code, and holds no address.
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

  // Where a function with the size of `code` may be that has been folded into it: the units, and the entries of a unit.
  std::vector<llvm::DWARFUnit*> units_that_may_share(CodeRange code);
  std::vector<llvm::DWARFDie> functions_that_may_share(llvm::DWARFUnit& unit, CodeRange code);

 private:
  template <class Value>
  struct Claims {
    RangeIndex<Value> placed;
    absl::flat_hash_map<uint64_t, std::vector<Value>> dropped;  // by size

    std::vector<Value> that_may_share(CodeRange code);
  };

  Claims<llvm::DWARFDie>& functions_of(llvm::DWARFUnit& unit);
  [[nodiscard]] bool is_code(uint64_t address) const;
  template <class Value>
  void add_ranges(llvm::DWARFDie entry, Value value, Claims<Value>& claims) const;

  llvm::DWARFContext& context_;
  std::vector<CodeRange> sections_;
  Claims<llvm::DWARFUnit*> units_;
  absl::node_hash_map<const llvm::DWARFUnit*, Claims<llvm::DWARFDie>> functions_;
  absl::node_hash_map<const llvm::DWARFUnit*, RangeIndex<Rows>> sequences_;
  absl::node_hash_map<const llvm::DWARFDebugInfoEntry*, Claims<llvm::DWARFDie>> inlined_;
};

}  // namespace nexus::collector
