#include "empty_destructors.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Stmt.h>

namespace nexus::plugin {

void EmptyDestructors::keep(const clang::Decl& declaration) const {
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::ExportDecl>(declaration)) {
    for (const clang::Decl* inner : llvm::cast<clang::DeclContext>(declaration).noload_decls()) keep(*inner);
  }
  const auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&declaration);
  if (destructor == nullptr || !destructor->doesThisDeclarationHaveABody() || !destructor->hasTrivialBody())
    return;
  if (llvm::none_of(kKinds, [&](Kind kind) { return decide(*destructor, kind, globs_).point.has_value(); }))
    return;

  const clang::ASTContext& context = destructor->getASTContext();
  const clang::SourceRange braces = destructor->getBody()->getSourceRange();
  clang::Stmt* nothing = new (context) clang::NullStmt(braces.getEnd());
  const_cast<clang::CXXDestructorDecl*>(destructor)
      ->setBody(clang::CompoundStmt::Create(context, {nothing}, {}, braces.getBegin(), braces.getEnd()));
}

}  // namespace nexus::plugin
