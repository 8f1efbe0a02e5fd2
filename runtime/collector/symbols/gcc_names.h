// GCC writes no linkage name for a function that is local to its file: a static one, a lambda, a member of an
// unnamed namespace, or a template that is instantiated with one of those. This spells such a function from the
// entries around it, in the way that its symbol from Clang is demangled.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "collector/symbols/dwarf_entries.h"

namespace nexus::collector {

class GccNames {
 public:
  explicit GccNames(const DwarfEntries& entries) : entries_(entries) {}

  // "(anonymous namespace)::Reader::run"
  std::string name_of(llvm::DWARFDie function);
  // "(unsigned long, char const*) const"
  std::string parameters_of(llvm::DWARFDie function);
  // The symbol of the coroutine whose body `function` is, or else empty.
  [[nodiscard]] std::string_view coroutine_of(llvm::DWARFDie function) const;

 private:
  std::string scope_of(llvm::DWARFDie entry);
  std::string enclosing_function(llvm::DWARFDie function);
  std::string own_name(llvm::DWARFDie entry);
  std::string closure_name(llvm::DWARFDie closure);
  std::string class_name(llvm::DWARFDie type);
  std::string type_name(llvm::DWARFDie type);
  std::string spell_type(llvm::DWARFDie type);
  std::string pointer_name(llvm::DWARFDie type, const std::string& sign);
  std::string value_of(llvm::DWARFDie argument);
  std::string parameter_list(llvm::DWARFDie function);
  void add_template_arguments(llvm::DWARFDie entry, std::vector<std::string>& arguments);
  void add_parameters(llvm::DWARFDie entry, std::vector<std::string>& parameters);
  const std::vector<llvm::DWARFDie>& closures_of(llvm::DWARFDie scope);
  void add_closures(llvm::DWARFDie scope, std::vector<llvm::DWARFDie>& closures) const;
  [[nodiscard]] llvm::DWARFDie call_operator_of(llvm::DWARFDie type) const;
  [[nodiscard]] llvm::DWARFDie type_of(llvm::DWARFDie entry) const;
  [[nodiscard]] llvm::DWARFDie unqualified(llvm::DWARFDie type) const;

  const DwarfEntries& entries_;
  absl::flat_hash_map<const llvm::DWARFDebugInfoEntry*, std::string> types_;
  absl::flat_hash_map<const llvm::DWARFDebugInfoEntry*, std::vector<llvm::DWARFDie>> closures_;
  int depth_ = 0;
};

}  // namespace nexus::collector
