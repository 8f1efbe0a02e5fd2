#include "source/annotation.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <utility>

namespace nexus::plugin {
namespace {

// Plugins cannot add attribute classes. This one holds free text and, unlike `annotate`, has no effect on the
// generated code. The text is the tag, then each argument after a separator.
using Carrier = clang::SwiftAttrAttr;
constexpr char kSeparator = '\0';

std::string tag_of(Kind kind) { return std::string("nexus::") + name_of(kind); }

// Several at once while Clang builds a module in the middle of a file.
auto& collectors() {
  static std::map<const clang::ASTContext*, AnnotatedFunctions*> by_context;
  return by_context;
}

// Clang gives an explicit specialization a first declaration that it makes from the template's.
bool is_made_from_template(const clang::FunctionDecl& declaration) {
  return declaration.getTemplateSpecializationKind() == clang::TSK_ExplicitSpecialization &&
         declaration.getNumTemplateParameterLists() == 0;
}

std::vector<Annotation> written_annotations(const clang::FunctionDecl& function, Kind kind) {
  std::vector<Annotation> found;
  for (const auto* declaration = function.getMostRecentDecl(); declaration != nullptr;
       declaration = declaration->getPreviousDecl()) {
    if (!declaration->hasAttrs() || is_made_from_template(*declaration)) continue;
    auto position = found.begin();
    for (const Carrier* carrier : declaration->specific_attrs<Carrier>()) {
      const auto parts = llvm::to_vector(llvm::split(carrier->getAttribute(), kSeparator));
      if (carrier->isInherited() || parts.front() != tag_of(kind)) continue;
      position = found.insert(position, {{parts.begin() + 1, parts.end()}, carrier->getRange()}) + 1;
    }
  }
  return found;
}

}  // namespace

void annotate(clang::FunctionDecl& function, Kind kind, const Annotation& annotation) {
  std::string text = tag_of(kind);
  for (const std::string& argument : annotation.arguments) text += kSeparator + argument;
  Carrier* carrier = Carrier::CreateImplicit(function.getASTContext(), text, annotation.range);
  const auto collector = collectors().find(&function.getASTContext());
  if (collector != collectors().end())
    collector->second->add(function, *carrier, has_inputs(annotation.arguments));
}

const clang::FunctionDecl& written_form(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  if (pattern == nullptr) pattern = &function;
  const clang::FunctionDecl* definition = pattern->getDefinition();
  return definition != nullptr ? *definition : *pattern;
}

std::vector<Annotation> annotations_of(const clang::FunctionDecl& function, Kind kind) {
  // An instantiation lacks the attributes that its template got in a later declaration.
  std::vector<Annotation> found = written_annotations(written_form(function), kind);
  return found.empty() ? written_annotations(function, kind) : found;
}

AnnotatedFunctions::AnnotatedFunctions(const clang::ASTContext& context) : context_(context) {
  collectors()[&context_] = this;
}

AnnotatedFunctions::~AnnotatedFunctions() { collectors().erase(&context_); }

void AnnotatedFunctions::add(clang::FunctionDecl& function, clang::Attr& carrier, bool has_labels) {
  list_.push_back(&function);
  if (has_labels) labelled_.insert(&function);
  // Clang refuses other attributes beside target_clones and the like, so the carrier waits if it can. Those of
  // templates are copied during parsing, and those of destructors are read then.
  if (function.isTemplated() || clang::isLambdaCallOperator(&function) ||
      llvm::isa<clang::CXXDestructorDecl>(function)) {
    function.addAttr(&carrier);
  } else {
    waiting_.emplace_back(&function, &carrier);
  }
}

bool AnnotatedFunctions::has_labels(const clang::FunctionDecl& function) const {
  return llvm::any_of(function.redecls(), [&](const clang::FunctionDecl* declaration) {
    return labelled_.contains(declaration);
  });
}

void AnnotatedFunctions::finish() {
  for (const auto& [function, carrier] : std::exchange(waiting_, {})) function->addAttr(carrier);
}

}  // namespace nexus::plugin
