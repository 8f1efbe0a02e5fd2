#include "rewrite/labels.h"

#include <clang/Basic/SourceManager.h>

#include "base/labels.h"
#include "rewrite/initializers.h"
#include "rewrite/string_literal.h"
#include "source/annotation.h"
#include "source/labelled_functions.h"

namespace nexus::rewrite {
namespace {

using options::PathStep;
using plugin::PathReader;

// An operator-> may give an object that has one too. A further arrow on a plain pointer does nothing.
constexpr int kMostArrows = 3;

// What holds the parameter's value as the body begins. A constructor may have moved it into a member by then.
std::string start_in_body(const clang::FunctionDecl& function, const clang::ParmVarDecl* parameter,
                          std::string& error) {
  if (parameter == nullptr) return "(*this)";
  if (parameter->getName().empty()) error = "the definition gives the parameter no name";
  const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function);
  if (constructor == nullptr) return parameter->getNameAsString();
  const clang::ValueDecl* holder = holder_after_initializers(*constructor, *parameter);
  if (holder != nullptr) return (holder != parameter ? "this->" : "") + holder->getNameAsString();
  error = "an initializer may change the parameter before nexus-rewrite's scope begins";
  return "";
}

// The compiler has checked the path at the end of the file, where more types are complete than in the body.
bool are_types_complete_in_body(const clang::FunctionDecl& function, const PathReader& reader) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  // A body inside a class is compiled after the whole class.
  const clang::DeclContext& around = *function.getLexicalDeclContext();
  const clang::SourceLocation end = sources.getExpansionLoc(
      around.isRecord() ? around.getOuterLexicalRecordContext()->getEndLoc() : function.getEndLoc());
  return llvm::all_of(reader.records, [&](const clang::RecordDecl* record) {
    return sources.isBeforeInTranslationUnit(sources.getExpansionLoc(record->getLocation()), end);
  });
}

std::string member_text(const PathStep& step) { return std::string(step.name) + (step.is_call ? "()" : ""); }

// Writes the statement for one input.
class StatementWriter {
 public:
  // `type` is the value's, or null in a template.
  StatementWriter(const clang::ASTContext& context, std::string call, unsigned key, bool is_size,
                  clang::QualType type)
      : context_(context),
        call_(std::move(call)),
        target_(call_ + ", " + std::to_string(key)),
        is_size_(is_size),
        type_(type) {}

  // A path in C has no calls, so its parts may be evaluated again.
  [[nodiscard]] std::string in_c(std::string value, const std::vector<PathStep>& steps) const {
    std::string text;
    for (const PathStep& step : steps) {
      if (step.follows_pointer) text += end_if("!" + value, put_null());
      value += (step.follows_pointer ? "->" : ".") + member_text(step);
    }
    return "do { " + text + put_names(value) + put_in_c(value) + "; } while (0);";
  }

  [[nodiscard]] std::string in_cxx(const std::string& start, const std::vector<PathStep>& steps) const {
    std::string value = "nexus_step";
    std::string text = "const auto& nexus_step = " + start + "; ";
    int variables = 0;
    // Each result has a variable, so that a temporary lasts until the value is put.
    const auto keep = [&](const std::string& expression, bool is_copy = false) {
      value = "nexus_step" + std::to_string(variables++);
      text += (is_copy ? "const auto " : "const auto& ") + value + " = " + expression + "; ";
    };
    const auto end_if_null = [&] {
      text += end_if("::nexus::detail::is_null(" + value + ", ::nexus::detail::rank<1>())", put_null());
    };
    for (const PathStep& step : steps) {
      if (step.follows_pointer) {
        text += "nexus_shield.raise_for_arrow(" + value + "); ";
        for (int arrows = 0; arrows < kMostArrows; ++arrows) {
          end_if_null();
          keep(arrow(value));
        }
        end_if_null();
      }
      if (step.is_call) text += "nexus_shield.raise(); ";
      // A reference to a static constant would need its definition, which the program may lack.
      keep(member_in_cxx(value, step), &step == &steps.back() && !type_.isNull() && type_->isScalarType());
    }
    if (!type_.isNull() && type_->isIncompleteArrayType()) keep("static_cast<const char*>(" + value + ")");
    text += "nexus_shield.raise_for_text(" + value + ", ::nexus::detail::rank<1>()); ";
    return "do { ::nexus::detail::shield nexus_shield; NEXUS_DETAIL_TRY { " + text + put_names(value) +
           put_in_cxx(value) + "; } NEXUS_DETAIL_CATCH(" + (is_size_ ? "" : put_constant(base::kErrorValue)) +
           ") } while (false);";
  }

  // For a template of which only some instances may have the path. It needs C++14.
  [[nodiscard]] std::string in_cxx_if_valid(const std::string& start,
                                            const std::vector<PathStep>& steps) const {
    std::string value = "nexus_start";
    for (const PathStep& step : steps) {
      for (int arrows = 0; step.follows_pointer && arrows < kMostArrows; ++arrows) value = arrow(value);
      value = "::nexus::detail::constant(" + member_in_cxx(value, step) + ")";
    }
    return "::nexus::detail::read_if_valid(" + start + ", [&](const auto& nexus_start) -> decltype(" +
           put_in_cxx(value) + ") { " + in_cxx("nexus_start", steps) + " }, ::nexus::detail::rank<1>());";
  }

 private:
  static std::string end_if(const std::string& condition, const std::string& put) {
    return "if (" + condition + ") { " + put + "; break; } ";
  }
  static std::string arrow(const std::string& value) { return "::nexus::detail::arrow(" + value + ")"; }
  static std::string member_in_cxx(const std::string& value, const PathStep& step) {
    return (step.follows_pointer ? "::nexus::detail::pointee(" + value + ")" : value) + "." +
           member_text(step);
  }
  [[nodiscard]] std::string put_constant(std::string_view text) const {
    return "nexus_put_text(" + target_ + ", " + string_literal(text) + ", " + std::to_string(text.size()) +
           ")";
  }
  [[nodiscard]] std::string put_null() const { return is_size_ ? "" : put_constant(base::kNullValue); }

  [[nodiscard]] std::string put_names(const std::string& value) const {
    const auto* enumeration =
        llvm::dyn_cast_or_null<clang::EnumDecl>(type_.isNull() ? nullptr : type_->getAsTagDecl());
    if (enumeration == nullptr) return "";
    const std::string is_equal = "NEXUS_DETAIL_SIGNED(" + value + ") == NEXUS_DETAIL_SIGNED(";
    std::string text;
    for (const clang::EnumConstantDecl* constant : enumeration->enumerators()) {
      const std::string bits = std::to_string(constant->getInitVal().extOrTrunc(64).getZExtValue());
      text += end_if(is_equal + bits + "UL)", put_constant(constant->getName()));
    }
    return text;
  }

  [[nodiscard]] std::string put_in_cxx(const std::string& value) const {
    return is_size_ ? "::nexus::detail::put_size(" + call_ + ", " + value + ")"
                    : "::nexus::detail::put_label(" + target_ + ", " + value + ")";
  }

  [[nodiscard]] std::string put_in_c(const std::string& value) const {
    if (is_size_) return "nexus_put_size(" + call_ + ", NEXUS_DETAIL_SIGNED(" + value + "))";
    if (type_->isBooleanType()) return value + " ? " + put_constant("true") + " : " + put_constant("false");
    if (type_->isSignedIntegerOrEnumerationType()) return "nexus_put_int(" + target_ + ", " + value + ")";
    if (type_->isIntegralOrEnumerationType()) return "nexus_put_uint(" + target_ + ", " + value + ")";
    const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type_);
    const bool is_bounded = array != nullptr && !array->getSize().isZero();
    return "nexus_put_string(" + target_ + ", " + value + ", " +
           (is_bounded ? "sizeof " + value : "NEXUS_LONGEST_LABEL + 1") + ")";
  }

  const clang::ASTContext& context_;
  std::string call_;
  std::string target_;  // the first two arguments of a put
  bool is_size_;
  clang::QualType type_;
};

// Whether the function has the start of the path, and knows its type. A template may know that of a parameter.
bool is_known_now(clang::Sema& sema, const clang::FunctionDecl& function, std::string_view path) {
  std::string ignored;
  const std::optional<plugin::PathStart> start = plugin::find_start(sema, function, path, ignored);
  return start && !(start->parameter != nullptr ? start->parameter->getType()->isDependentType()
                                                : function.isDependentContext());
}

// Empty if the input cannot be read. `error` then has the cause, unless the path's start is missing.
std::string statement_for(clang::Sema& sema, const clang::FunctionDecl& function, const plugin::Point& point,
                          options::Input input, unsigned key, const std::string& call, std::string& error) {
  std::string ignored;
  const std::optional<plugin::PathStart> start = plugin::find_start(sema, function, input.path, ignored);
  if (!start) return "";
  const clang::LangOptions& language = sema.getLangOpts();
  const bool is_generic = !is_known_now(sema, function, input.path);
  clang::QualType type;
  if (!is_generic) {
    const std::optional<PathReader> reader = plugin::make_reader(sema, function, input, key, "unused", error);
    if (!reader) return "";
    if (!are_types_complete_in_body(function, *reader))
      error = "a type on the path is incomplete in the body";
    type = reader->value_type;
  } else if (point.from_glob && !language.CPlusPlus14) {
    error = "nexus-rewrite needs C++14 to tell which instances of a template have it";
  }
  const std::string from = start_in_body(function, start->parameter, error);
  if (!error.empty()) return "";
  const StatementWriter writer(sema.getASTContext(), call, key, input.kind == options::Input::Kind::Size,
                               type);
  if (!language.CPlusPlus) return writer.in_c(from, start->steps);
  return is_generic && point.from_glob ? writer.in_cxx_if_valid(from, start->steps)
                                       : writer.in_cxx(from, start->steps);
}

}  // namespace

IllFormedPaths find_ill_formed_paths(clang::Sema& sema, const plugin::Globs& globs) {
  IllFormedPaths found;
  plugin::Trial trial(sema);
  llvm::DenseSet<const clang::FunctionDecl*> tried;
  const auto try_paths = [&](const clang::FunctionDecl& function) {
    if (!tried.insert(&function).second) return;
    for (const plugin::Point& point : plugin::labelled_points(function, globs)) {
      for (const std::string& argument : point.arguments) {
        const options::Input input = options::input_of(argument);
        std::string ignored;
        if (point.from_glob && input && is_known_now(sema, function, input.path) &&
            !trial.run_if_well_formed(
                [&] { plugin::make_reader(sema, function, input, 0, "unused", ignored); }))
          found.emplace(plugin::written_form(function).getCanonicalDecl(), argument);
      }
    }
  };
  // A path may be the first to use a template, whose instance may have labels in turn.
  for (size_t known = SIZE_MAX; std::exchange(known, tried.size()) != tried.size();)
    plugin::for_each_definition_if_labelled(sema, globs, try_paths);
  return found;
}

std::string reading_statements(clang::Sema& sema, const clang::FunctionDecl& function, plugin::Point& point,
                               const std::string& call, const IllFormedPaths& ill_formed,
                               std::set<std::string>& unreadable) {
  std::string text;
  unsigned key = 0;
  for (const std::string& argument : std::exchange(point.arguments, {})) {
    if (const options::Input input = options::input_of(argument)) {
      if (unreadable.contains(argument)) continue;
      std::string error;
      if (ill_formed.contains({function.getCanonicalDecl(), argument})) error = plugin::kIllFormedPath;
      const std::string statement =
          error.empty() ? statement_for(sema, function, point, input, key, call, error) : "";
      if (!error.empty()) plugin::report_wrong_path(function, point, argument, error, /*has_start=*/true);
      if (!error.empty()) unreadable.insert(argument);
      if (statement.empty()) continue;
      text += statement + " ";
      key += input.kind == options::Input::Kind::Label ? 1 : 0;
    }
    point.arguments.push_back(argument);
  }
  return text;
}

}  // namespace nexus::rewrite
