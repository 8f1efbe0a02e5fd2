#include "collector/symbols/code_index.h"

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

namespace nexus::collector {

Agreement agreement_of(CodeRange claimed, const std::optional<CodeRange>& symbol) {
  if (!symbol) return Agreement::Inside;
  if (claimed == *symbol) return Agreement::Exact;
  if (claimed.start == symbol->start) return Agreement::SameStart;
  return claimed.start > symbol->start && claimed.end <= symbol->end ? Agreement::Inside : Agreement::None;
}

CodeIndex::CodeIndex(llvm::DWARFContext& context, const llvm::object::ObjectFile& object)
    : context_(context) {
  for (const llvm::object::SectionRef& section : object.sections()) {
    if (section.isText())
      sections_.push_back({section.getAddress(), section.getAddress() + section.getSize()});
  }
  for (const auto& unit : context.compile_units()) add_ranges(unit->getUnitDIE(), unit.get(), units_);
}

bool CodeIndex::is_code(uint64_t address) const {
  return std::ranges::any_of(
      sections_, [&](CodeRange section) { return address >= section.start && address < section.end; });
}

template <class Value>
void CodeIndex::add_ranges(llvm::DWARFDie entry, Value value, Claims<Value>& claims) const {
  if (!entry) return;
  llvm::Expected<llvm::DWARFAddressRangesVector> ranges = entry.getAddressRanges();
  if (!ranges) return llvm::consumeError(ranges.takeError());
  for (const llvm::DWARFAddressRange& range : *ranges) {
    if (is_code(range.LowPC)) {
      claims.placed.add({range.LowPC, range.HighPC}, value);
    } else {
      claims.dropped[range.HighPC - range.LowPC].push_back(value);
    }
  }
}

std::vector<llvm::DWARFUnit*> CodeIndex::units_at(uint64_t address) {
  std::vector<llvm::DWARFUnit*> found;
  units_.placed.visit_at(address, [&](CodeRange /*range*/, llvm::DWARFUnit* unit) { found.push_back(unit); });
  // Of several units with the same inline function, the linker has taken that of the first.
  std::ranges::sort(found, {}, &llvm::DWARFUnit::getOffset);
  return found;
}

CodeIndex::Claims<llvm::DWARFDie>& CodeIndex::functions_of(llvm::DWARFUnit& unit) {
  const auto [index, is_new] = functions_.try_emplace(&unit);
  if (is_new) {
    for (const llvm::DWARFDebugInfoEntry& raw : unit.dies()) {
      const llvm::DWARFDie entry(&unit, &raw);
      if (entry.isSubprogramDIE()) add_ranges(entry, entry, index->second);
    }
  }
  return index->second;
}

std::vector<CodeIndex::Function> CodeIndex::functions_at(llvm::DWARFUnit& unit, uint64_t address) {
  std::vector<Function> found;
  functions_of(unit).placed.visit_at(
      address, [&](CodeRange range, llvm::DWARFDie entry) { found.push_back({range, entry}); });
  return found;
}

std::vector<CodeIndex::Sequence> CodeIndex::sequences_at(llvm::DWARFUnit& unit, uint64_t address) {
  const auto [index, is_new] = sequences_.try_emplace(&unit);
  if (const auto* table = is_new ? context_.getLineTableForUnit(&unit) : nullptr) {
    for (const llvm::DWARFDebugLine::Sequence& sequence : table->Sequences) {
      // The last row only marks the end.
      const Rows rows =
          Rows(table->Rows)
              .subspan(sequence.FirstRowIndex, sequence.LastRowIndex - sequence.FirstRowIndex - 1);
      if (!rows.empty() && is_code(sequence.LowPC))
        index->second.add({sequence.LowPC, sequence.HighPC}, rows);
    }
  }
  std::vector<Sequence> found;
  index->second.visit_at(address, [&](CodeRange range, Rows rows) { found.push_back({range, rows}); });
  return found;
}

std::vector<llvm::DWARFDie> CodeIndex::inlined_at(llvm::DWARFDie function, uint64_t address) {
  const auto is_inlined = [](llvm::DWARFDie entry) {
    return entry.getTag() == llvm::dwarf::DW_TAG_inlined_subroutine;
  };
  const auto [index, is_new] = inlined_.try_emplace(function.getDebugInfoEntry());
  std::vector<llvm::DWARFDie> open;
  if (is_new) open.push_back(function);
  while (!open.empty()) {
    const llvm::DWARFDie parent = open.back();
    open.pop_back();
    for (const llvm::DWARFDie child : parent.children()) {
      if (is_inlined(child)) add_ranges(child, child, index->second);
      if (child.hasChildren() && !child.isSubprogramDIE()) open.push_back(child);
    }
  }
  llvm::DWARFDie innermost = function;
  index->second.placed.visit_at(address, [&](CodeRange /*range*/, llvm::DWARFDie entry) {
    if (entry.getOffset() > innermost.getOffset()) innermost = entry;
  });
  std::vector<llvm::DWARFDie> chain;
  for (; innermost && innermost != function; innermost = innermost.getParent()) {
    if (is_inlined(innermost)) chain.push_back(innermost);
  }
  chain.push_back(function);
  return chain;
}

template <class Value>
std::vector<Value> CodeIndex::Claims<Value>::that_may_share(CodeRange code) {
  std::vector<Value> found = dropped[code.end - code.start];
  placed.visit_at(code.start, [&](CodeRange /*range*/, Value value) { found.push_back(value); });
  return found;
}

std::vector<llvm::DWARFUnit*> CodeIndex::units_that_may_share(CodeRange code) {
  return units_.that_may_share(code);
}

std::vector<llvm::DWARFDie> CodeIndex::functions_that_may_share(llvm::DWARFUnit& unit, CodeRange code) {
  return functions_of(unit).that_may_share(code);
}

}  // namespace nexus::collector
