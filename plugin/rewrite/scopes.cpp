#include "rewrite/scopes.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/FormatVariadic.h>

#include "rewrite/body_start.h"
#include "rewrite/labels.h"
#include "rewrite/shortfalls.h"
#include "rewrite/string_literal.h"
#include "source/diagnostics.h"
#include "source/names.h"

namespace nexus::rewrite {
namespace {

using plugin::Kind;
using plugin::Point;

// `id` keeps the names of a lambda's scope from shadowing those of the function around it.
std::string scope_statement(const Point& point, size_t id, const std::string& origin,
                            const std::string& reads) {
  std::string text = point.kind == Kind::Profile ? " NEXUS_PROFILE_SCOPE_" : " NEXUS_TRACE_SCOPE_";
  text += !reads.empty() ? "WITH((" + reads + "), " : point.kind == Kind::Profile ? "OF(" : "AS(";
  text += std::to_string(id) + ", " + string_literal(point.name);
  if (point.kind == Kind::Profile)
    text += ", " + string_literal(origin) + ", " + string_literal(point.default_file);
  for (const std::string& argument : point.arguments) text += ", " + string_literal(argument);
  text += ");";
  if (reads.empty()) return text;
  // A path may name a deprecated member, as it may with the plugin.
  return R"x( _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\""))x" +
         text + R"x( _Pragma("GCC diagnostic pop"))x";
}

// Null for a function-try-block that goes into the scope as a whole.
const clang::CompoundStmt* block_of(const clang::FunctionDecl& function) {
  const auto* try_block = llvm::dyn_cast<clang::CXXTryStmt>(function.getBody());
  if (try_block == nullptr) return llvm::cast<clang::CompoundStmt>(function.getBody());
  // The handlers of these mean something else inside a body.
  return llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function) ? try_block->getTryBlock()
                                                                                  : nullptr;
}

class ScopeWriter {
 public:
  ScopeWriter(clang::Sema& sema, const plugin::Globs& globs, const IncludeFollower& files,
              const Observed& observed, Listing& listing)
      : sema_(sema),
        context_(sema.getASTContext()),
        globs_(globs),
        files_(files),
        observed_(observed),
        listing_(listing),
        symbols_(context_),
        ill_formed_(find_ill_formed_paths(sema, globs)) {}

  // Local classes and lambdas are among the declarations of their function, so no statement needs a visit.
  void visit(const clang::Decl* declaration) {
    if (const auto* befriended = llvm::dyn_cast<clang::FriendDecl>(declaration))
      declaration = befriended->getFriendDecl();
    if (const auto* pattern = llvm::dyn_cast_or_null<clang::TemplateDecl>(declaration)) {
      declaration = pattern->getTemplatedDecl();
    }
    if (const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration)) {
      if (function->isTemplateInstantiation()) return;
      if (function->doesThisDeclarationHaveABody() || function->isExplicitlyDefaulted()) rewrite(*function);
    }
    if (const auto* inner = llvm::dyn_cast_or_null<clang::DeclContext>(declaration)) {
      for (const clang::Decl* member : inner->decls()) visit(member);
    }
  }

 private:
  void rewrite(const clang::FunctionDecl& function) {
    std::vector<Point> points;
    for (const Kind kind : plugin::kKinds) {
      plugin::Decision decision = plugin::decide(function, kind, globs_);
      if (decision.refused_by_name) refuse(function, kind, decision.reason, /*is_error=*/false);
      if (decision.point && accept(function, *decision.point)) points.push_back(std::move(*decision.point));
    }
    if (points.empty()) return;
    bool agrees = write_scopes(function, points);
    if (points.front().kind == Kind::Profile) agrees &= forbid_inlining(function);
    if (!agrees)
      refuse(function, points.front().kind, "its text means different functions at different times", true);
  }

  bool accept(const clang::FunctionDecl& function, const Point& point) {
    const char* reason = why_no_scope(function);
    if (reason == nullptr) reason = why_no_place(function);
    if (reason != nullptr) {
      refuse(function, point.kind, reason, /*is_error=*/!point.from_glob);
      return false;
    }
    if (const char* part = point.from_glob ? nullptr : part_outside_scope(function)) {
      plugin::report_warning(context_.getDiagnostics(), function.getLocation(),
                             llvm::Twine("the ") + part + " of '" + point.name + "' run outside its scope");
    }
    const clang::PresumedLoc where = context_.getSourceManager().getPresumedLoc(function.getLocation());
    std::string description = std::string(name_of(point.kind)) + " " + point.name;
    for (const std::string& argument : point.arguments) description += " " + string_literal(argument);
    listing_.emplace(real_path(where.getFilename()), where.getLine(), description);
    return true;
  }

  [[nodiscard]] const char* why_no_place(const clang::FunctionDecl& function) const {
    const clang::CompoundStmt* block = block_of(function);
    const clang::Stmt& body = *(block != nullptr ? block : function.getBody());
    for (const clang::SourceLocation edge : {body.getBeginLoc(), body.getEndLoc()}) {
      if (edge.isMacroID()) return "its body comes from a macro";
      if (!files_.place_of(edge)) return files_.why_not_copied(edge);
    }
    if (block != nullptr &&
        find_body_start(function, *block, files_, observed_).kind == BodyStart::Kind::Nowhere)
      return "it begins with what must come first in a block, and its braces are in different branches of an "
             "#if";
    return nullptr;
  }

  void refuse(const clang::FunctionDecl& function, Kind kind, const std::string& reason, bool is_error) {
    (is_error ? plugin::report_error : plugin::report_warning)(
        context_.getDiagnostics(), function.getLocation(),
        llvm::Twine("nexus-rewrite cannot ") + name_of(kind) + " '" + plugin::qualified_name(function) +
            "': " + reason);
  }

  // A template has no symbol, and its instantiations count as one.
  std::string origin_of(const clang::FunctionDecl& function, const Point& point) {
    const bool has_symbol = point.kind == Kind::Profile && !function.isDependentContext();
    return "@" + point.source + "@" + (has_symbol ? symbols_.getName(&function) : "");
  }

  bool write_scopes(const clang::FunctionDecl& function, const std::vector<Point>& points) {
    const clang::CompoundStmt* block = block_of(function);
    const clang::Stmt& body = *(block != nullptr ? block : function.getBody());
    const Place start = files_.place_of(body.getBeginLoc());
    const Place end = files_.place_of(body.getEndLoc());
    std::string scopes;
    const std::string& origin = start.copy->settle(start.offset, origin_of(function, points.front()));
    std::set<std::string>& unreadable = start.copy->unreadable_at(start.offset);
    const size_t known_unreadable = unreadable.size();
    for (Point point : points) {
      const std::string call =
          llvm::formatv("NEXUS_LABELLED_CALL({0}, {1})", name_of(point.kind), start.offset);
      const std::string reads = reading_statements(sema_, function, point, call, ill_formed_, unreadable);
      scopes += scope_statement(point, start.offset, origin, reads);
    }
    const BodyStart place = block != nullptr ? find_body_start(function, *block, files_, observed_)
                                             : BodyStart{BodyStart::Kind::AroundBody};
    // Sources share the copy of a header, so it gets only the paths that all of them can read.
    if (unreadable.size() != known_unreadable)
      start.copy->withdraw(place.kind == BodyStart::Kind::BeforeStatement ? place.statement : start.offset);
    if (place.kind == BodyStart::Kind::BeforeStatement)
      return start.copy->replace(place.statement, 0, scopes + " ");
    if (place.kind == BodyStart::Kind::AfterBrace)
      return start.copy->replace(start.offset, token_length(body.getBeginLoc()), "{" + scopes);
    return start.copy->replace(start.offset, 0, "{" + scopes + " ") &&
           end.copy->replace(end.offset, token_length(body.getEndLoc()), "} }");
  }

  bool forbid_inlining(const clang::FunctionDecl& function) {
    // GCC warns about noinline on an inline function in C.
    if (!context_.getLangOpts().CPlusPlus && function.isInlined()) return true;
    Place place = files_.place_of(function.getInnerLocStart());
    if (clang::isLambdaCallOperator(&function)) {
      // After the parameters. A lambda that has none gets an empty list after its captures.
      const clang::SourceLocation parameters = function.getFunctionTypeLoc().getRParenLoc();
      place = files_.place_of(
          parameters.isValid() ? parameters : function.getNameInfo().getCXXOperatorNameRange().getEnd());
      const std::string closer = parameters.isValid() ? ")" : "]()";
      if (!place || place.copy->text()[place.offset] != closer.front()) return true;
      if (parameters.isInvalid() && function.getDescribedFunctionTemplate() != nullptr) return true;
      return place.copy->replace(place.offset, 1, closer + " __attribute__((noinline))");
    }
    return !place || place.copy->replace(place.offset, 0, "__attribute__((noinline)) ");
  }

  [[nodiscard]] size_t token_length(clang::SourceLocation location) const {
    return clang::Lexer::MeasureTokenLength(location, context_.getSourceManager(), context_.getLangOpts());
  }

  clang::Sema& sema_;
  clang::ASTContext& context_;
  const plugin::Globs& globs_;
  const IncludeFollower& files_;
  const Observed& observed_;
  Listing& listing_;
  clang::ASTNameGenerator symbols_;
  IllFormedPaths ill_formed_;
};

// Leaves [[ ]] or __attribute__(( )), which are valid. In a macro, this changes its definition.
void blank_attribute(clang::SourceRange range, const clang::ASTContext& context,
                     const IncludeFollower& files) {
  const clang::SourceManager& sources = context.getSourceManager();
  const clang::SourceLocation last = sources.getSpellingLoc(range.getEnd());
  Place start = files.place_of(sources.getSpellingLoc(range.getBegin()));
  const Place end =
      files.place_of(clang::Lexer::getLocForEndOfToken(last, 0, sources, context.getLangOpts()));
  if (!start || start.copy != end.copy || start.offset > end.offset) return;
  // In [[using nexus: trace]] the range starts at the namespace, which must stay.
  const llvm::StringRef text = start.copy->text();
  if (text.take_front(start.offset).rtrim().ends_with("using"))
    start.offset = text.find(':', start.offset) + 1;
  start.copy->blank(start.offset, end.offset - start.offset);
}

}  // namespace

void open_scopes(clang::Sema& sema, const plugin::Globs& globs, const IncludeFollower& files,
                 const Observed& observed, Listing& listing) {
  ScopeWriter(sema, globs, files, observed, listing).visit(sema.getASTContext().getTranslationUnitDecl());
}

void remove_attributes(const plugin::AnnotatedFunctions& functions, const IncludeFollower& files) {
  for (const clang::FunctionDecl* function : functions.list()) {
    for (const Kind kind : plugin::kKinds) {
      for (const plugin::Annotation& annotation : plugin::annotations_of(*function, kind)) {
        blank_attribute(annotation.range, function->getASTContext(), files);
      }
    }
  }
}

}  // namespace nexus::rewrite
