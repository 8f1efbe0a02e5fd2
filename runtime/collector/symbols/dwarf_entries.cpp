#include "collector/symbols/dwarf_entries.h"

#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

namespace nexus::collector {
namespace {

using namespace llvm::dwarf;

// Damaged DWARF may refer in a circle.
constexpr int kMostOrigins = 8;

}  // namespace

std::string_view DwarfEntries::text(llvm::DWARFDie entry, Attribute attribute) const {
  const std::optional<llvm::DWARFFormValue> value = entry.find(attribute);
  if (!value || (value->getForm() != DW_FORM_GNU_strp_alt && value->getForm() != DW_FORM_strp_sup))
    return toStringRef(value);
  uint64_t offset = value->getRawUValue();
  return supplement_ != nullptr ? supplement_->getStringExtractor().getCStrRef(&offset) : "";
}

llvm::DWARFDie DwarfEntries::target(llvm::DWARFDie entry, Attribute attribute) const {
  const std::optional<llvm::DWARFFormValue> value = entry.find(attribute);
  if (!value) return {};
  const Form form = value->getForm();
  if (form != DW_FORM_GNU_ref_alt && form != DW_FORM_ref_sup4 && form != DW_FORM_ref_sup8)
    return entry.getAttributeValueAsReferencedDie(*value);
  return supplement_ != nullptr ? supplement_->getDIEForOffset(value->getRawUValue()) : llvm::DWARFDie();
}

uint64_t DwarfEntries::number(llvm::DWARFDie entry, Attribute attribute) {
  const std::optional<llvm::DWARFFormValue> value = entry.find(attribute);
  return value ? value->getRawUValue() : 0;
}

llvm::DWARFDie DwarfEntries::origin_of(llvm::DWARFDie entry) const {
  const llvm::DWARFDie origin = target(entry, DW_AT_abstract_origin);
  return origin ? origin : target(entry, DW_AT_specification);
}

llvm::DWARFDie DwarfEntries::holder_of(llvm::DWARFDie entry, Attribute attribute) const {
  for (int step = 0; entry && step < kMostOrigins; ++step, entry = origin_of(entry)) {
    if (entry.find(attribute)) return entry;
  }
  return {};
}

llvm::DWARFDie DwarfEntries::declaration_of(llvm::DWARFDie entry) const {
  for (int step = 0; step < kMostOrigins; ++step) {
    const llvm::DWARFDie origin = origin_of(entry);
    if (!origin) break;
    entry = origin;
  }
  return entry;
}

std::string_view DwarfEntries::name_of(llvm::DWARFDie entry) const {
  return text(holder_of(entry, DW_AT_name), DW_AT_name);
}

std::string_view DwarfEntries::linkage_name_of(llvm::DWARFDie entry) const {
  for (const Attribute attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
    if (const llvm::DWARFDie holder = holder_of(entry, attribute)) return text(holder, attribute);
  }
  return {};
}

}  // namespace nexus::collector
