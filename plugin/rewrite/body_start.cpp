#include "rewrite/body_start.h"

#include <clang/AST/ASTContext.h>
#include <llvm/Support/Regex.h>

namespace nexus::rewrite {
namespace {

constexpr llvm::StringLiteral kLeadingPragmas = "(STDC|float_control|fenv_access|clang[ \t]+fp)";

bool declares_labels(const clang::Stmt* statement) {
  const auto* declaration = llvm::dyn_cast<clang::DeclStmt>(statement);
  return declaration != nullptr && llvm::isa<clang::LabelDecl>(*declaration->decl_begin());
}

// GCC builds a local variable in the place of the result only if it is in the function's outermost block.
bool may_elide_copy(const clang::FunctionDecl& function) {
  const clang::QualType result = function.getReturnType();
  return function.getASTContext().getLangOpts().CPlusPlus &&
         (result->isRecordType() || result->isDependentType());
}

}  // namespace

BodyStart find_body_start(const clang::FunctionDecl& function, const clang::CompoundStmt& body,
                          const IncludeFollower& files, const Observed& observed) {
  static const llvm::Regex leading_pragma(("^" + kLeadingPragmas).str());
  static const llvm::Regex written(("__label__|[Pp]ragma[ \t(\"]+" + kLeadingPragmas).str());
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const Place open = files.place_of(body.getLBracLoc());
  const Place close = files.place_of(body.getRBracLoc());
  const auto* const first = llvm::find_if_not(body.body(), declares_labels);
  const Observed::Position brace = position_of(sources, body.getLBracLoc());
  const Observed::Position statement =
      position_of(sources, first != body.body_end() ? (*first)->getBeginLoc() : body.getRBracLoc());
  // The first statement may come from an #include.
  const size_t end = statement.first == brace.first ? statement.second : close.offset;

  // The text also shows what is in the branches that Clang has skipped.
  bool has_leader = first != body.body_begin() || written.match(open.copy->text().slice(open.offset, end));
  bool has_room =
      statement.first == brace.first && !open.directives->has_conditional_between(open.offset, end);
  if (first != body.body_begin()) has_room &= position_of(sources, first[-1]->getEndLoc()) != statement;
  for (auto pragma = observed.pragmas.upper_bound(brace);
       pragma != observed.pragmas.end() && pragma->first <= Observed::Position(brace.first, end); ++pragma) {
    const bool is_leading = leading_pragma.match(pragma->second);
    has_leader |= is_leading;
    // Any other pragma may belong to the statement.
    has_room &= is_leading && pragma->first != statement;
  }

  if (!has_leader) return {BodyStart::Kind::AfterBrace};
  const bool can_wrap =
      open.copy == close.copy && open.directives->are_in_one_branch(open.offset, close.offset);
  if (has_room && (!can_wrap || may_elide_copy(function))) return {BodyStart::Kind::BeforeStatement, end};
  return {can_wrap ? BodyStart::Kind::AroundBody : BodyStart::Kind::Nowhere};
}

}  // namespace nexus::rewrite
