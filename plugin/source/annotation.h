// How an attribute is kept in the AST, where it outlives templates, precompiled headers and modules.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/DenseSet.h>

#include <string>
#include <vector>

#include "point.h"

namespace nexus::plugin {

struct Annotation {
  std::vector<std::string> arguments;
  clang::SourceRange range;  // of the attribute's name and arguments
};

// Has no effect unless an AnnotatedFunctions watches the function's context.
void annotate(clang::FunctionDecl& function, Kind kind, const Annotation& annotation);

// The attributes of one kind on all declarations of `function`, or of the template that it comes from, in
// the order in which they were written.
std::vector<Annotation> annotations_of(const clang::FunctionDecl& function, Kind kind);

// The function as it stands in the source: for an instantiation, its template.
const clang::FunctionDecl& written_form(const clang::FunctionDecl& function);

// While it lives, collects the functions that get annotated in `context`. That spares a walk over the AST.
class AnnotatedFunctions {
 public:
  explicit AnnotatedFunctions(const clang::ASTContext& context);
  AnnotatedFunctions(const AnnotatedFunctions&) = delete;
  AnnotatedFunctions& operator=(const AnnotatedFunctions&) = delete;
  ~AnnotatedFunctions();

  void add(clang::FunctionDecl& function, clang::Attr& carrier, bool has_labels);
  // Whether an attribute in this file has given it label= or size=.
  [[nodiscard]] bool has_labels(const clang::FunctionDecl& function) const;
  // Once the file is parsed. Until then annotations_of() is right only for destructors.
  void finish();

  [[nodiscard]] const std::vector<const clang::FunctionDecl*>& list() const { return list_; }

 private:
  const clang::ASTContext& context_;
  std::vector<const clang::FunctionDecl*> list_;
  llvm::DenseSet<const clang::FunctionDecl*> labelled_;
  std::vector<std::pair<clang::FunctionDecl*, clang::Attr*>> waiting_;
};

}  // namespace nexus::plugin
