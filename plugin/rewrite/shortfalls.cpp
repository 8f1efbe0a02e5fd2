#include "rewrite/shortfalls.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace nexus::rewrite {
namespace {

bool has_must_tail(const clang::Stmt* statement) {
  if (statement == nullptr || llvm::isa<clang::Expr>(statement)) return false;
  const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(statement);
  if (attributed != nullptr && clang::hasSpecificAttr<clang::MustTailAttr>(attributed->getAttrs()))
    return true;
  return llvm::any_of(statement->children(), has_must_tail);
}

bool is_constant_declaration(const clang::Decl* declaration) {
  if (const auto* pattern = llvm::dyn_cast<clang::VarTemplateDecl>(declaration)) {
    declaration = pattern->getTemplatedDecl();
  }
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
  return llvm::isa<clang::StaticAssertDecl>(declaration) ||
         (variable != nullptr && (variable->isConstexpr() || variable->hasAttr<clang::ConstInitAttr>()));
}

// The AST does not tell a written constexpr from an inferred one. A macro for it goes by its name.
bool says_constexpr(const clang::FunctionDecl& lambda) {
  if (!lambda.isConstexpr() || lambda.getBody() == nullptr) return false;
  const clang::ASTContext& context = lambda.getASTContext();
  const clang::SourceManager& sources = context.getSourceManager();
  const clang::SourceLocation body = sources.getExpansionLoc(lambda.getBody()->getBeginLoc());
  clang::SourceLocation at = sources.getExpansionLoc(lambda.getNameInfo().getEndLoc());
  while (const auto token = clang::Lexer::findNextToken(at, sources, context.getLangOpts())) {
    at = token->getLocation();
    if (token->is(clang::tok::eof) || !sources.isBeforeInTranslationUnit(at, body)) break;
    if (token->isNot(clang::tok::raw_identifier)) continue;
    if (token->getRawIdentifier() == "constexpr" || token->getRawIdentifier().contains("CONSTEXPR"))
      return true;
  }
  return false;
}

// Every lambda is constexpr if it can be, so go by what it says and where it stands.
bool is_meant_for_compile_time(const clang::FunctionDecl& function) {
  if (!clang::isLambdaCallOperator(&function)) return function.isConstexpr();
  if (says_constexpr(function)) return true;
  const clang::DeclContext& around = *function.getParent()->getParent();
  const auto* outer = llvm::dyn_cast<clang::FunctionDecl>(&around);
  if (outer != nullptr && is_meant_for_compile_time(*outer)) return true;
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  return llvm::any_of(around.decls(), [&](const clang::Decl* other) {
    return is_constant_declaration(other) && other->getSourceRange().isValid() &&
           sources.isPointWithin(function.getLocation(), other->getBeginLoc(), other->getEndLoc());
  });
}

}  // namespace

const char* why_no_scope(const clang::FunctionDecl& function) {
  if (function.isDefaulted()) return "it is defaulted, so it has no body to rewrite";
  if (is_meant_for_compile_time(function)) return "it is constexpr, and a scope in its body is not";
  const clang::Stmt* body = function.getBody();
  if (llvm::isa<clang::CoroutineBodyStmt>(body))
    return "it is a coroutine, and a scope would stay open while it is suspended";
  if (has_must_tail(body)) return "it has a musttail call, after which no scope can close";
  return nullptr;
}

const char* part_outside_scope(const clang::FunctionDecl& function) {
  const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function);
  if (constructor != nullptr &&
      llvm::any_of(constructor->inits(), [](const auto* init) { return init->isWritten(); })) {
    return "member initializers";
  }
  const bool is_special = constructor != nullptr || llvm::isa<clang::CXXDestructorDecl>(function);
  return is_special && llvm::isa<clang::CXXTryStmt>(function.getBody()) ? "handlers" : nullptr;
}

}  // namespace nexus::rewrite
