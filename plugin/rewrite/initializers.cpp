#include "rewrite/initializers.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace nexus::rewrite {
namespace {

using clang::Expr;
using llvm::dyn_cast;

bool names(const Expr& expression, const clang::ValueDecl& variable) {
  const Expr* bare = expression.IgnoreParenImpCasts();
  if (const auto* use = dyn_cast<clang::DeclRefExpr>(bare)) return use->getDecl() == &variable;
  const auto* member = dyn_cast<clang::MemberExpr>(bare);
  return member != nullptr && member->getMemberDecl() == &variable &&
         llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts());
}

// The `a` of a.b, a->b and *a, or null.
const Expr* whole_of(const Expr& expression) {
  const Expr* bare = expression.IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<clang::MemberExpr>(bare)) return member->getBase();
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(bare))
    return unary->getOpcode() == clang::UO_Deref ? unary->getSubExpr() : nullptr;
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(bare);
  const bool follows = call != nullptr && call->getNumArgs() == 1 &&
                       (call->getOperator() == clang::OO_Arrow || call->getOperator() == clang::OO_Star);
  return follows ? call->getArg(0) : nullptr;
}

bool names_part_of(const Expr* expression, const clang::ValueDecl& variable) {
  while (expression != nullptr && !names(*expression, variable)) expression = whole_of(*expression);
  return expression != nullptr;
}

// The expression includes its implicit conversions, which show how it is used.
bool is_only_read(const Expr& expression) {
  if (const auto* member = dyn_cast<clang::MemberExpr>(expression.IgnoreParens())) {
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl()))
      return method->isConst() || method->isStatic();
  }
  return expression.isPRValue() || expression.getType().isConstQualified();
}

bool may_change(const clang::Stmt* code, const clang::ValueDecl& variable) {
  if (code == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(code)) return false;
  if (const auto* expression = dyn_cast<Expr>(code); names_part_of(expression, variable))
    return !is_only_read(*expression);
  return llvm::any_of(code->children(),
                      [&](const clang::Stmt* child) { return may_change(child, variable); });
}

// An initializer without its brackets, and without the constructor that copies or moves.
const Expr& source_of(const Expr& initializer) {
  const Expr* bare = initializer.IgnoreParenImpCasts();
  if (const auto* list = dyn_cast<clang::ParenListExpr>(bare); list != nullptr && list->getNumExprs() == 1)
    return source_of(*list->getExpr(0));
  if (const auto* list = dyn_cast<clang::InitListExpr>(bare); list != nullptr && list->getNumInits() == 1)
    return source_of(*list->getInit(0));
  const auto* made = dyn_cast<clang::CXXConstructExpr>(bare);
  return made != nullptr && made->getConstructor()->isCopyOrMoveConstructor() ? source_of(*made->getArg(0))
                                                                              : *bare;
}

// Whether it is std::move or std::forward of the variable, or the cast that they stand for.
bool is_move_of(const Expr& expression, const clang::ValueDecl& variable) {
  if (const auto* cast = dyn_cast<clang::ExplicitCastExpr>(&expression))
    return cast->getTypeAsWritten()->isRValueReferenceType() && names(*cast->getSubExpr(), variable);
  const auto* call = dyn_cast<clang::CallExpr>(&expression);
  if (call == nullptr || call->getNumArgs() != 1 || !names(*call->getArg(0), variable)) return false;
  const clang::NamedDecl* callee = call->getDirectCallee();
  if (const auto* unresolved = dyn_cast<clang::UnresolvedLookupExpr>(call->getCallee());
      unresolved != nullptr && unresolved->getNumDecls() != 0)
    callee = unresolved->decls_begin()->getUnderlyingDecl();
  return callee != nullptr && callee->isInStdNamespace() &&
         (callee->getNameAsString() == "move" || callee->getNameAsString() == "forward");
}

}  // namespace

const clang::ValueDecl* holder_after_initializers(const clang::CXXConstructorDecl& constructor,
                                                  const clang::ParmVarDecl& parameter) {
  const clang::ValueDecl* holder = &parameter;
  for (const clang::CXXCtorInitializer* initializer : constructor.inits()) {
    if (const clang::FieldDecl* member = initializer->getMember()) {
      const clang::QualType type = member->getType();
      const Expr& source = source_of(*initializer->getInit());
      const bool is_alike = constructor.getASTContext().hasSameUnqualifiedType(
          type.getNonReferenceType(), parameter.getType().getNonReferenceType());
      // A template's initializer has no conversions yet that would show a copy.
      if ((is_alike || type->isScalarType()) && names(source, *holder)) continue;
      if (is_alike && is_move_of(source, *holder)) {
        holder = member;
        continue;
      }
    }
    if (may_change(initializer->getInit(), *holder)) return nullptr;
  }
  return holder;
}

}  // namespace nexus::rewrite
