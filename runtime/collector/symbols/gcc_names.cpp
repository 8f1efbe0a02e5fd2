#include "collector/symbols/gcc_names.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "collector/symbols/demangle.h"

namespace nexus::collector {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;

constexpr int kDeepestNesting = 64;
// A type that names its argument twice at each level doubles in length each time.
constexpr size_t kLongestType = 16384;

bool is_class(Tag tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

std::string in_demangler_spelling(std::string_view gcc_name) {
  return absl::StrReplaceAll(std::string(gcc_name), {{"long long unsigned int", "unsigned long long"},
                                                     {"long unsigned int", "unsigned long"},
                                                     {"short unsigned int", "unsigned short"},
                                                     {"long long int", "long long"},
                                                     {"long int", "long"},
                                                     {"short int", "short"},
                                                     {"__int128 unsigned", "unsigned __int128"},
                                                     {"decltype(nullptr)", "std::nullptr_t"},
                                                     {" >", ">"}});
}

// Where a name's template arguments begin. An operator's own angle brackets are not among them.
size_t template_arguments_at(std::string_view name) {
  if (!name.ends_with('>') || name.ends_with("->") || name.ends_with("<=>")) return std::string_view::npos;
  if (!name.starts_with("operator<")) return name.find('<');
  return name.find('<', name.starts_with("operator<< ") || name.starts_with("operator<<<") ? 10 : 9);
}

DWARFDie parent_outside_blocks(DWARFDie entry) {
  DWARFDie parent = entry.getParent();
  while (parent && parent.getTag() == DW_TAG_lexical_block) parent = parent.getParent();
  return parent;
}

}  // namespace

std::string GccNames::name_of(DWARFDie function) {
  const DWARFDie declaration = entries_.declaration_of(function);
  return scope_of(declaration) + own_name(declaration);
}

std::string GccNames::scope_of(DWARFDie entry) {
  const llvm::SaveAndRestore nesting(depth_, depth_ + 1);
  const DWARFDie parent = parent_outside_blocks(entry);
  if (!parent || depth_ > kDeepestNesting) return {};
  if (is_class(parent.getTag())) return type_name(parent) + "::";
  if (parent.getTag() == DW_TAG_subprogram) return enclosing_function(parent) + "::";
  if (parent.getTag() != DW_TAG_namespace) return {};
  const std::string_view name = entries_.name_of(parent);
  return scope_of(parent).append(name.empty() ? "(anonymous namespace)" : name) + "::";
}

std::string GccNames::enclosing_function(DWARFDie function) {
  if (const std::string_view symbol = entries_.linkage_name_of(function); !symbol.empty()) {
    if (std::string signature = signature_of(symbol); !signature.empty()) return signature;
  }
  const std::string_view name = entries_.name_of(function);
  // Functions with C linkage, such as main, have no parameters in their symbols.
  if (entries_.holder_of(function, DW_AT_external)) return std::string(name);
  const bool is_template = template_arguments_at(name) != std::string_view::npos;
  return (is_template ? type_name(type_of(function)) + " " : "") + name_of(function) +
         parameters_of(function);
}

std::string GccNames::own_name(DWARFDie entry) {
  const std::string_view name = entries_.name_of(entry);
  const size_t arguments_at = template_arguments_at(name);
  std::vector<std::string> arguments;
  if (arguments_at != std::string_view::npos) add_template_arguments(entry, arguments);
  // GCC leaves out the arguments of some templates, and then its own spelling is all that there is.
  if (arguments.empty()) return in_demangler_spelling(name);
  const std::string_view stem = name.substr(0, name.find_last_not_of(' ', arguments_at - 1) + 1);
  return absl::StrCat(std::string(stem), "<", absl::StrJoin(arguments, ", "), ">");
}

void GccNames::add_template_arguments(DWARFDie entry, std::vector<std::string>& arguments) {
  std::vector<std::string_view> seen;
  for (const DWARFDie child : entry.children()) {
    // GCC lists the parameters of a generic lambda twice.
    const std::string_view name = entries_.text(child, DW_AT_name);
    if (name.starts_with("auto:") && std::ranges::find(seen, name) != seen.end()) continue;
    seen.push_back(name);
    switch (child.getTag()) {
      case DW_TAG_template_type_parameter:
        arguments.push_back(type_name(type_of(child)));
        break;
      case DW_TAG_template_value_parameter:
        arguments.push_back(value_of(child));
        break;
      case DW_TAG_GNU_template_template_param:
        arguments.emplace_back(entries_.text(child, DW_AT_GNU_template_name));
        break;
      case DW_TAG_GNU_template_parameter_pack:
        add_template_arguments(child, arguments);
        break;
      default:
        break;
    }
  }
}

std::string GccNames::value_of(DWARFDie argument) {
  const std::string type = type_name(unqualified(type_of(argument)));
  const uint64_t bits = DwarfEntries::number(argument, DW_AT_const_value);
  if (type == "bool") return bits != 0 ? "true" : "false";
  const std::string number =
      type.starts_with("unsigned") ? std::to_string(bits) : std::to_string(static_cast<int64_t>(bits));
  constexpr std::pair<std::string_view, const char*> kSuffixes[] = {
      {"int", ""},         {"unsigned int", "u"},        {"long", "l"}, {"unsigned long", "ul"},
      {"long long", "ll"}, {"unsigned long long", "ull"}};
  for (const auto& [name, suffix] : kSuffixes) {
    if (type == name) return number + suffix;
  }
  return "(" + type + ")" + number;
}

void GccNames::add_parameters(DWARFDie entry, std::vector<std::string>& parameters) {
  for (const DWARFDie child : entry.children()) {
    if (child.getTag() == DW_TAG_GNU_formal_parameter_pack) add_parameters(child, parameters);
    if (child.getTag() == DW_TAG_unspecified_parameters) parameters.emplace_back("...");
    if (child.getTag() == DW_TAG_formal_parameter && !entries_.holder_of(child, DW_AT_artificial))
      parameters.push_back(type_name(unqualified(type_of(child))));
  }
}

std::string GccNames::parameter_list(DWARFDie function) {
  std::vector<std::string> parameters;
  add_parameters(function, parameters);
  return "(" + absl::StrJoin(parameters, ", ") + ")";
}

std::string GccNames::parameters_of(DWARFDie function) {
  const DWARFDie declaration = entries_.declaration_of(function);
  const auto children = declaration.children();
  const auto self = std::find_if(children.begin(), children.end(), [](DWARFDie child) {
    return child.getTag() == DW_TAG_formal_parameter && child.find(DW_AT_artificial);
  });
  const bool is_const =
      self != children.end() && type_of(unqualified(type_of(*self))).getTag() == DW_TAG_const_type;
  return parameter_list(declaration) + (is_const ? " const" : "");
}

std::string_view GccNames::coroutine_of(DWARFDie function) const {
  const DWARFDie parameter = entries_.declaration_of(function).getFirstChild();
  const std::string_view frame = entries_.name_of(type_of(unqualified(type_of(parameter))));
  const std::string_view symbol = without_coroutine_frame(frame);
  return symbol != frame ? symbol : std::string_view();
}

DWARFDie GccNames::type_of(DWARFDie entry) const {
  return entries_.target(entries_.holder_of(entry, DW_AT_type), DW_AT_type);
}

DWARFDie GccNames::unqualified(DWARFDie type) const {
  for (int step = 0; type && step < kDeepestNesting; ++step, type = type_of(type)) {
    const Tag tag = type.getTag();
    if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
        tag != DW_TAG_restrict_type) {
      break;
    }
  }
  return type;
}

std::string GccNames::type_name(DWARFDie type) {
  if (!type) return "void";
  if (const auto found = types_.find(type.getDebugInfoEntry()); found != types_.end()) return found->second;
  const llvm::SaveAndRestore nesting(depth_, depth_ + 1);
  std::string name = depth_ <= kDeepestNesting ? spell_type(type) : "";
  if (name.empty() || name.size() > kLongestType) name = "?";
  return types_[type.getDebugInfoEntry()] = name;
}

std::string GccNames::spell_type(DWARFDie type) {
  switch (type.getTag()) {
    case DW_TAG_typedef:
    case DW_TAG_restrict_type:
      return type_name(type_of(type));
    case DW_TAG_const_type:
      return type_name(type_of(type)) + " const";
    case DW_TAG_volatile_type:
      return type_name(type_of(type)) + " volatile";
    case DW_TAG_pointer_type:
      return pointer_name(type, "*");
    case DW_TAG_reference_type:
      return pointer_name(type, "&");
    case DW_TAG_rvalue_reference_type:
      return pointer_name(type, "&&");
    case DW_TAG_ptr_to_member_type:
      return pointer_name(type, type_name(entries_.target(type, DW_AT_containing_type)) + "::*");
    case DW_TAG_subroutine_type:
      return type_name(type_of(type)) + " " + parameters_of(type);
    case DW_TAG_array_type:
      return absl::StrCat(type_name(type_of(type)), " [",
                          DwarfEntries::number(type.getFirstChild(), DW_AT_upper_bound) + 1, "]");
    default:
      return is_class(type.getTag()) ? class_name(type) : in_demangler_spelling(entries_.name_of(type));
  }
}

std::string GccNames::pointer_name(DWARFDie type, const std::string& sign) {
  const DWARFDie pointee = unqualified(type_of(type));
  if (pointee.getTag() == DW_TAG_subroutine_type)
    return type_name(type_of(pointee)) + " (" + sign + ")" + parameters_of(pointee);
  return type_name(type_of(type)) + (type.getTag() == DW_TAG_ptr_to_member_type ? " " : "") + sign;
}

std::string GccNames::class_name(DWARFDie type) {
  // The symbol of any member spells its class exactly.
  for (const DWARFDie member : type.children()) {
    if (member.getTag() != DW_TAG_subprogram) continue;
    std::string name = class_of(std::string(entries_.linkage_name_of(member)));
    if (!name.empty() && !call_operator_of(type)) return name;
  }
  const std::string scope = scope_of(entries_.declaration_of(type));
  if (call_operator_of(type)) return scope + closure_name(type);
  const std::string name = own_name(type);
  return scope + (name.empty() ? "'unnamed'" : name);
}

// Returns none unless `type` is that of a lambda.
DWARFDie GccNames::call_operator_of(DWARFDie type) const {
  const std::string_view name = entries_.name_of(type);
  if (!is_class(type.getTag()) || (!name.empty() && !name.starts_with("<lambda"))) return {};
  for (const DWARFDie member : type.children()) {
    if (entries_.name_of(member).starts_with("operator()")) return member;
  }
  return {};
}

void GccNames::add_closures(DWARFDie scope, std::vector<DWARFDie>& closures) const {
  for (const DWARFDie child : scope.children()) {
    if (child.getTag() == DW_TAG_lexical_block || child.getTag() == DW_TAG_namespace)
      add_closures(child, closures);
    if (is_class(child.getTag()) && call_operator_of(child)) closures.push_back(child);
  }
}

// In the order of the source. A file that is included takes its place from its first lambda.
const std::vector<DWARFDie>& GccNames::closures_of(DWARFDie scope) {
  const auto [entry, is_new] = closures_.try_emplace(scope.getDebugInfoEntry());
  std::vector<DWARFDie>& closures = entry->second;
  if (!is_new) return closures;
  add_closures(scope, closures);
  absl::flat_hash_map<uint64_t, size_t> files;
  for (const DWARFDie closure : closures)
    files.try_emplace(DwarfEntries::number(closure, DW_AT_decl_file), files.size());
  std::ranges::sort(closures, {}, [&](DWARFDie closure) {
    return std::tuple(files[DwarfEntries::number(closure, DW_AT_decl_file)],
                      DwarfEntries::number(closure, DW_AT_decl_line),
                      DwarfEntries::number(closure, DW_AT_decl_column), closure.getOffset());
  });
  return closures;
}

// Clang numbers the lambdas of an ordinary function as $_0, $_1 and so on, and likewise all that are outside functions.
// In an inline function or a template the ABI numbers those with equal parameters: 'lambda'(int), 'lambda0'(int).
std::string GccNames::closure_name(DWARFDie closure) {
  DWARFDie scope = parent_outside_blocks(closure);
  while (scope.getTag() == DW_TAG_namespace) scope = scope.getParent();
  if (!scope) return {};
  const std::string_view scope_name = entries_.name_of(scope);
  const bool follows_abi =
      scope.getTag() == DW_TAG_subprogram &&
      (template_arguments_at(scope_name) != std::string_view::npos || scope_name == "operator()" ||
       DwarfEntries::number(entries_.holder_of(scope, DW_AT_inline), DW_AT_inline) >=
           DW_INL_declared_not_inlined ||
       !entries_.linkage_name_of(call_operator_of(closure)).empty());
  const auto signature = [&](DWARFDie type) {
    return follows_abi ? parameter_list(call_operator_of(type)) : "";
  };
  const std::vector<DWARFDie> closures = closures_of(scope);
  const std::string own = signature(closure);
  const auto earlier = std::count_if(closures.begin(), std::ranges::find(closures, closure),
                                     [&](DWARFDie other) { return signature(other) == own; });
  if (!follows_abi) return absl::StrCat("$_", earlier);
  return absl::StrCat("'lambda", earlier == 0 ? "" : std::to_string(earlier - 1), "'", own);
}

}  // namespace nexus::collector
