#pragma once

#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Decl.h>

#include "source/selection.h"

namespace nexus::plugin {

// An optimizing Clang replaces a destructor that has an empty body by its base's, and no function is left to
// instrument. This gives each selected one an empty statement, which prevents that.
class EmptyDestructors : public clang::ASTMutationListener {
 public:
  explicit EmptyDestructors(const Globs& globs) : globs_(globs) {}

  // Looks into namespaces too.
  void keep(const clang::Decl& declaration) const;

  // For those that are defaulted, and those of precompiled headers.
  void CompletedImplicitDefinition(const clang::FunctionDecl* function) override { keep(*function); }
  void DeclarationMarkedUsed(const clang::Decl* declaration) override { keep(*declaration); }

 private:
  const Globs& globs_;
};

}  // namespace nexus::plugin
