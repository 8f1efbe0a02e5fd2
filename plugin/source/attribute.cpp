// Teaches Clang the two attributes, and checks their arguments.
#include <clang/AST/Expr.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

#include <array>
#include <optional>

#include "options/arguments.h"
#include "source/annotation.h"
#include "source/diagnostics.h"
#include "source/labelled_functions.h"

namespace nexus::plugin {
namespace {

clang::SourceLocation argument_location(const clang::ParsedAttr& attribute, unsigned index) {
  // The type that holds an identifier differs between versions of Clang, so point at the attribute.
  const bool has_expression = attribute.isArgExpr(index) && attribute.getArgAsExpr(index) != nullptr;
  return has_expression ? attribute.getArgAsExpr(index)->getBeginLoc() : attribute.getLoc();
}

std::optional<std::string> string_argument(const clang::ParsedAttr& attribute, unsigned index) {
  const clang::Expr* expression = attribute.isArgExpr(index) ? attribute.getArgAsExpr(index) : nullptr;
  if (expression == nullptr) return std::nullopt;
  const auto* literal = llvm::dyn_cast<clang::StringLiteral>(expression->IgnoreParenImpCasts());
  if (literal == nullptr || literal->getCharByteWidth() != 1) return std::nullopt;
  return literal->getString().str();
}

std::optional<Annotation> read_annotation(Kind kind, const clang::ParsedAttr& attribute,
                                          clang::DiagnosticsEngine& diagnostics) {
  const std::string prefix = std::string("nexus::") + name_of(kind) + ": ";
  Annotation annotation{{}, attribute.getRange()};
  for (unsigned index = 0; index < attribute.getNumArgs(); ++index) {
    std::optional<std::string> argument = string_argument(attribute, index);
    if (!argument) {
      report_error(
          diagnostics, argument_location(attribute, index),
          prefix + "arguments must be string literals, such as " +
              (kind == Kind::Profile ? R"("out.pb" or "hz=100")" : R"("timestamp", "emit" or "none")"));
      return std::nullopt;
    }
    annotation.arguments.push_back(std::move(*argument));
  }
  const std::vector<std::string_view> views(annotation.arguments.begin(), annotation.arguments.end());
  const auto check =
      kind == Kind::Profile ? options::check_profile_arguments : options::check_trace_arguments;
  if (options::ArgumentError error; !check(views, error)) {
    report_error(diagnostics, argument_location(attribute, error.index), prefix + error.message.c_str());
    return std::nullopt;
  }
  return annotation;
}

class Attribute : public clang::ParsedAttrInfo {
 public:
  // The parser asks about a name without its scope, and drops the arguments unless that is a spelling too.
  Attribute(Kind kind, const char* scoped_name, const char* gnu_name)
      : kind_(kind),
        spellings_{{{clang::ParsedAttr::AS_CXX11, scoped_name},
                    {clang::ParsedAttr::AS_C23, scoped_name},
                    {clang::ParsedAttr::AS_GNU, gnu_name},
                    {clang::ParsedAttr::AS_CXX11, name_of(kind)},
                    {clang::ParsedAttr::AS_C23, name_of(kind)}}} {
    Spellings = spellings_;
    OptArgs = 15;  // the most that Clang can store
  }

  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declaration,
                                   const clang::ParsedAttr& attribute) const override {
    clang::DiagnosticsEngine& diagnostics = sema.getDiagnostics();
    if (attribute.isStandardAttributeSyntax() && !attribute.hasScope()) {
      // Someone else's attribute, or a slip: say what Clang says without the plugin.
      sema.Diag(attribute.getLoc(), clang::diag::warn_unknown_attribute_ignored) << attribute.getAttrName();
      report(diagnostics, clang::DiagnosticsEngine::Note, attribute.getLoc(),
             llvm::Twine("did you mean 'nexus::") + name_of(kind_) + "'?");
      return AttributeNotApplied;
    }
    auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || llvm::isa<clang::CXXDeductionGuideDecl>(function)) {
      report_error(diagnostics, attribute.getLoc(),
                   llvm::Twine("nexus::") + name_of(kind_) + " applies only to functions");
      return AttributeNotApplied;
    }
    const std::optional<Annotation> annotation = read_annotation(kind_, attribute, diagnostics);
    if (!annotation) return AttributeNotApplied;
    if (has_inputs(annotation->arguments)) note_labelled_attribute(sema, attribute.getLoc());
    annotate(*function, kind_, *annotation);
    return AttributeApplied;
  }

 private:
  Kind kind_;
  std::array<Spelling, 5> spellings_;
};

struct ProfileAttribute : Attribute {
  ProfileAttribute() : Attribute(Kind::Profile, "nexus::profile", "nexus_profile") {}
};
struct TraceAttribute : Attribute {
  TraceAttribute() : Attribute(Kind::Trace, "nexus::trace", "nexus_trace") {}
};

const clang::ParsedAttrInfoRegistry::Add<ProfileAttribute> kProfileAttribute("nexus_profile", "");
const clang::ParsedAttrInfoRegistry::Add<TraceAttribute> kTraceAttribute("nexus_trace", "");

}  // namespace
}  // namespace nexus::plugin
