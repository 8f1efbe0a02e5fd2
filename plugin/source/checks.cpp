#include "source/checks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/SetVector.h>

#include "source/diagnostics.h"
#include "source/names.h"

namespace nexus::plugin {
namespace {

// The arguments in a form that ignores their order and the spelling of a mode.
std::vector<std::string> meaning_of(const Annotation& annotation, Kind kind) {
  std::vector<std::string> arguments = annotation.arguments;
  if (kind == Kind::Trace) {
    std::erase_if(arguments, [](const std::string& argument) { return !options::input_of(argument); });
    arguments.emplace_back(options::name_of(trace_mode_of(annotation.arguments)));
  }
  llvm::sort(arguments);
  return arguments;
}

void check_function(const clang::FunctionDecl& function, Kind kind) {
  const std::vector<Annotation> annotations = annotations_of(function, kind);
  if (annotations.empty()) return;
  clang::DiagnosticsEngine& diagnostics = function.getASTContext().getDiagnostics();
  const Annotation& first = annotations.front();
  if (const char* reason = obstacle(function, kind)) {
    report_error(diagnostics, first.range.getBegin(),
                 llvm::Twine("cannot ") + name_of(kind) + " '" + qualified_name(function) + "': " + reason);
  }
  for (const Annotation& later : annotations) {
    if (meaning_of(later, kind) == meaning_of(first, kind)) continue;
    report_error(diagnostics, later.range.getBegin(),
                 llvm::Twine("the nexus::") + name_of(kind) + " attributes of '" + qualified_name(function) +
                     "' disagree; give the same arguments, or keep only one attribute");
    report(diagnostics, clang::DiagnosticsEngine::Note, first.range.getBegin(), "the first one is here");
  }
}

}  // namespace

const char* obstacle(const clang::FunctionDecl& function, Kind kind) {
  const clang::FunctionDecl& latest = *function.getMostRecentDecl();
  if (latest.isDeleted()) return "it is deleted";
  if (latest.isConsteval()) return "it is consteval, so it never runs in the program";
  if (latest.hasAttr<clang::NakedAttr>()) return "it is naked, so it may hold only assembly";
  if (latest.hasAttr<clang::AliasAttr>() || latest.hasAttr<clang::IFuncAttr>()) {
    return "it is only another name; annotate the function that has the body";
  }
  if (latest.isTrivial()) return "it is trivial, so it has no code; give it a body";
  if (kind == Kind::Profile && latest.hasAttr<clang::AlwaysInlineAttr>()) {
    return "it is always_inline, and a profiled function is never inlined";
  }
  return nullptr;
}

void check_annotations(const AnnotatedFunctions& functions) {
  llvm::SetVector<const clang::FunctionDecl*> distinct;
  for (const clang::FunctionDecl* function : functions.list()) {
    if (!function->isInvalidDecl()) distinct.insert(function->getCanonicalDecl());
  }
  for (const clang::FunctionDecl* function : distinct) {
    for (const Kind kind : kKinds) check_function(*function, kind);
  }
}

}  // namespace nexus::plugin
