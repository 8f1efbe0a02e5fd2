#include "source/selection.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include "options/arguments.h"
#include "options/glob.h"
#include "source/annotation.h"
#include "source/checks.h"
#include "source/names.h"

namespace nexus::plugin {
namespace {

// An exact name wins over a wildcard.
const std::string* best_match(const std::vector<std::string>& globs, std::string_view name) {
  const std::string* best = nullptr;
  for (const std::string& glob : globs) {
    if (options::glob_matches(glob, name) && (best == nullptr || !options::has_wildcard(glob))) best = &glob;
  }
  return best;
}

Point point_for(const clang::FunctionDecl& function, Kind kind) {
  if (kind == Kind::Trace) return {kind, qualified_name(function), "", {}};
  return {kind, qualified_name(function), default_file(function), {}, false, source_of_local(function)};
}

Decision decide_by_glob(const clang::FunctionDecl& function, Kind kind, const Globs& globs) {
  const std::vector<std::string>& wanted = kind == Kind::Profile ? globs.profile : globs.trace;
  if (wanted.empty()) return {};
  const std::string name = qualified_name(function);
  const std::string* glob = best_match(wanted, name);
  if (glob == nullptr) return {std::nullopt, "no glob matches"};
  if (const std::string* excluded = best_match(globs.exclude, name)) {
    return {std::nullopt, "it matches exclude=" + *excluded};
  }
  const bool is_exact = !options::has_wildcard(*glob);
  if (const char* reason = reason_to_leave_out(function)) {
    // Implicit constructors share their name with the written ones, which are what the glob means.
    return {std::nullopt, reason, is_exact && !written_form(function).isImplicit()};
  }
  if (const char* reason = obstacle(function, kind)) return {std::nullopt, reason, is_exact};

  Point point = point_for(function, kind);
  point.from_glob = true;
  point.is_named_exactly = is_exact;
  if (kind == Kind::Profile) point.arguments = globs.profile_arguments;
  if (kind == Kind::Profile && !is_exact) point.default_file = "nexus.pb";
  return {std::move(point), std::string("it matches ") + name_of(kind) + "=" + *glob};
}

}  // namespace

void Globs::add_options(llvm::StringRef list) {
  llvm::SmallVector<llvm::StringRef> items;
  llvm::SplitString(list, items, " ,\t\r\n");
  for (const llvm::StringRef item : items) profile_arguments.push_back(item.str());
}

bool Globs::check_options(base::Message& error) const {
  if (!profile_arguments.empty() && profile.empty()) {
    error << "they apply to the functions that a profile glob selects, and there is no such glob";
    return false;
  }
  const std::vector<std::string_view> arguments(profile_arguments.begin(), profile_arguments.end());
  options::ArgumentError problem;
  if (options::check_profile_arguments(arguments, problem)) return true;
  error << problem.message.view();
  return false;
}

const char* reason_to_leave_out(const clang::FunctionDecl& function) {
  const clang::FunctionDecl& written = written_form(function);
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::SourceLocation where = sources.getExpansionLoc(written.getLocation());
  if (sources.isInSystemHeader(where)) return "it is in a system header";
  if (is_nexus_header(sources.getFilename(where))) return "it is part of Nexus";
  if (written.isImplicit() || written.isDefaulted()) return "the compiler wrote it";
  if (written.hasAttr<clang::NoInstrumentFunctionAttr>()) return "it is marked no_instrument_function";
  return nullptr;
}

bool is_nexus_header(llvm::StringRef path) {
  return path.ends_with("nexus/nexus.h") || path.ends_with("nexus/abi.h") ||
         path.ends_with("nexus/inline.h") || path.ends_with("nexus/scope.h") ||
         path.ends_with("nexus/labels.h");
}

Decision decide(const clang::FunctionDecl& function, Kind kind, const Globs& globs) {
  std::vector<Annotation> annotations = annotations_of(function, kind);
  if (annotations.empty()) return decide_by_glob(function, kind, globs);
  Point point = point_for(function, kind);
  point.arguments = std::move(annotations.front().arguments);
  return {std::move(point), "it has the attribute"};
}

}  // namespace nexus::plugin
