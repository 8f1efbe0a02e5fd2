#include "source/path_reader.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Lookup.h>

#include "base/labels.h"
#include "options/spelling.h"
#include "source/annotation.h"
#include "source/names.h"
#include "source/reader_code.h"

namespace nexus::plugin {

using clang::Expr;
using clang::QualType;
using options::PathStep;

namespace {

using Names = std::vector<std::string_view>;

std::string in_quotes(std::string_view text) { return "'" + std::string(text) + "'"; }

// It is empty if there is nothing to choose from.
std::string suggestion(std::string_view word, const Names& names) {
  return names.empty() ? "" : "; did you mean " + in_quotes(options::nearest(word, names)) + "?";
}

// Those that a path could name, of the record and its bases.
void add_member_names(const clang::RecordDecl& record, bool with_hidden, Names& names) {
  for (const clang::Decl* member : record.decls()) {
    const auto* named = llvm::dyn_cast<clang::ValueDecl>(member);
    const bool is_hidden =
        member->getAccess() == clang::AS_private || member->getAccess() == clang::AS_protected;
    if (named != nullptr && named->getIdentifier() != nullptr && (with_hidden || !is_hidden))
      names.push_back(named->getName());
  }
  const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record);
  if (derived == nullptr || !derived->hasDefinition()) return;
  for (const clang::CXXBaseSpecifier& base : derived->bases()) {
    if (const clang::RecordDecl* parent = base.getType()->getAsRecordDecl())
      add_member_names(*parent, with_hidden, names);
  }
}

// Null if the record has none of that name.
const clang::NamedDecl* find_member(clang::Sema& sema, const clang::RecordDecl& record,
                                    std::string_view name) {
  clang::LookupResult found(sema, &sema.getASTContext().Idents.get(name), record.getLocation(),
                            clang::Sema::LookupMemberName);
  found.suppressDiagnostics();
  sema.LookupQualifiedName(found, const_cast<clang::RecordDecl*>(&record));
  return found.empty() ? nullptr : (*found.begin())->getUnderlyingDecl();
}

// The class of `this`, or null. A lambda has no members that a path could name.
const clang::CXXRecordDecl* class_of(const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  const bool has_this = method != nullptr && method->isImplicitObjectMemberFunction();
  return has_this && !clang::isLambdaCallOperator(method) ? method->getParent() : nullptr;
}

// The declarations of a function may give a parameter different names, and any of them serves.
const clang::ParmVarDecl* find_parameter(const clang::FunctionDecl& function, std::string_view name,
                                         Names& names) {
  llvm::SmallVector<const clang::FunctionDecl*> declarations = {&function};
  llvm::append_range(declarations, function.redecls());
  llvm::append_range(declarations, written_form(function).redecls());
  for (const clang::FunctionDecl* declaration : declarations) {
    if (declaration->getNumParams() != function.getNumParams()) continue;
    for (const auto& [index, parameter] : llvm::enumerate(declaration->parameters())) {
      if (std::string_view(parameter->getName()) == name) return function.getParamDecl(index);
      if (!parameter->getName().empty()) names.push_back(parameter->getName());
    }
  }
  return nullptr;
}

bool is_pack(const clang::FunctionDecl& function, std::string_view name) {
  return llvm::any_of(written_form(function).parameters(), [&](const clang::ParmVarDecl* parameter) {
    return parameter->isParameterPack() && std::string_view(parameter->getName()) == name;
  });
}

// The runtime reads text more than once, and by words, so it must not be volatile.
bool is_character(QualType type) {
  return !type.isVolatileQualified() && (type->isSpecificBuiltinType(clang::BuiltinType::Char_S) ||
                                         type->isSpecificBuiltinType(clang::BuiltinType::Char_U));
}

bool points_to_characters(QualType type) {
  return type->isPointerType() && is_character(type->getPointeeType());
}

// Takes the steps of one path. After a failure `value_` is null, and `error_` has the cause.
class PathFollower {
 public:
  PathFollower(clang::Sema& sema, ReaderCode& code, PathReader& reader, std::string& error)
      : sema_(sema), code_(code), reader_(reader), error_(error) {}

  bool follow(const clang::FunctionDecl& function, options::Input input) {
    const clang::ParmVarDecl* parameter = reader_.start.parameter;
    value_ = code_.start(parameter != nullptr
                             ? parameter->getType()
                             : llvm::cast<clang::CXXMethodDecl>(function).getFunctionObjectParameterType());
    for (const PathStep& step : reader_.start.steps) {
      // Each step's name points into the path.
      so_far_ = input.path.substr(0, static_cast<size_t>(step.name.begin() - input.path.begin()));
      so_far_ =
          so_far_.empty() ? "*this" : so_far_.substr(0, so_far_.size() - (so_far_.ends_with('.') ? 1 : 2));
      if (value_ == nullptr || (step.follows_pointer && !follow_pointer(step)) || !take_member(step))
        return false;
    }
    so_far_ = input.path;
    if (value_ == nullptr) return fail(subject() + " cannot be read");
    reader_.value_type = value_->getType();
    if (is_struct_hack()) {
      reader_.value_type = sema_.getASTContext().getIncompleteArrayType(
          sema_.getASTContext().getAsArrayType(value_->getType())->getElementType(),
          clang::ArraySizeModifier::Normal, 0);
    }
    return input.kind == options::Input::Kind::Size ? put_size() : put_label();
  }

 private:
  bool fail(const std::string& cause) {
    error_ = cause;
    return false;
  }
  [[nodiscard]] std::string subject() const { return in_quotes(so_far_); }
  [[nodiscard]] std::string subject_with_type(QualType type) const {
    return subject() + " has type " +
           in_quotes(type.getUnqualifiedType().getAsString(sema_.getPrintingPolicy()));
  }

  // Null unless the value is of a complete class or struct.
  [[nodiscard]] const clang::RecordDecl* record() const {
    const QualType type = value_->getType();
    return type->isRecordType() && sema_.isCompleteType(value_->getExprLoc(), type)
               ? type->getAsRecordDecl()->getDefinition()
               : nullptr;
  }
  [[nodiscard]] bool has_method(std::string_view name) const {
    const clang::NamedDecl* member = record() != nullptr ? find_member(sema_, *record(), name) : nullptr;
    return member != nullptr && member->isFunctionOrFunctionTemplate();
  }
  [[nodiscard]] bool is_integer() const {
    const QualType type = value_->getType();
    return type->isIntegralOrEnumerationType() && sema_.getASTContext().getIntWidth(type) <= 64;
  }

  // A last member such as `char name[1]` goes on past its struct, unless that is a copy or a part of another.
  [[nodiscard]] bool is_struct_hack() const {
    const auto& [parameter, steps] = reader_.start;
    if (steps.empty() || !value_->getType()->isConstantArrayType()) return false;
    const bool starts_at_address = parameter == nullptr || parameter->getType()->isReferenceType();
    return (steps.back().follows_pointer || (steps.size() == 1 && starts_at_address)) &&
           value_->isFlexibleArrayMemberLike(
               sema_.getASTContext(), clang::LangOptions::StrictFlexArraysLevelKind::OneZeroOrIncomplete);
  }

  bool follow_pointer(const PathStep& step) {
    const QualType type = value_->getType();
    // A smart pointer's operator-> may give another smart pointer.
    constexpr int kMostArrows = 8;
    for (int arrows = 0; arrows < kMostArrows && sema_.getLangOpts().CPlusPlus && record() != nullptr;
         ++arrows) {
      clang::VarDecl* smart = code_.keep(value_);
      code_.put_null_unless(smart);
      if (value_ = code_.arrow(code_.use(smart)); value_ == nullptr) break;
    }
    if (value_ == nullptr || !value_->getType()->isPointerType()) {
      return fail(subject_with_type(type) + ", which is no pointer" +
                  (type->isRecordType() ? "; did you mean '." + std::string(step.name) + "'?" : ""));
    }
    if (!value_->getType()->getPointeeType()->isRecordType())
      return fail(subject_with_type(type) + ", which has no member " + in_quotes(step.name));
    clang::VarDecl* pointer = code_.keep(value_);
    code_.put_null_unless(pointer);
    value_ = code_.dereference(code_.use(pointer));
    return value_ != nullptr || fail(subject() + " cannot be read");
  }

  bool take_member(const PathStep& step) {
    const std::string name = in_quotes(step.name);
    if (value_->getType()->isPointerType())
      return fail(subject() + " is a pointer; did you mean '->" + std::string(step.name) + "'?");
    const clang::RecordDecl* owner = record();
    if (owner == nullptr) {
      return fail(subject_with_type(value_->getType()) + (value_->getType()->isRecordType()
                                                              ? ", which is incomplete here"
                                                              : ", which has no member " + name));
    }
    reader_.records.push_back(owner);
    const clang::NamedDecl* member = find_member(sema_, *owner, step.name);
    if (member == nullptr) {
      Names names;
      add_member_names(*owner, /*with_hidden=*/so_far_ == "*this", names);
      return fail(subject() + " has no member " + name + suggestion(step.name, names));
    }
    if (member->isFunctionOrFunctionTemplate() != step.is_call) {
      return fail(step.is_call ? name + " is no member function; did you mean " + name + ", without a call?"
                               : name + " is a function; did you mean '" + std::string(step.name) + "()'?");
    }
    value_ = code_.member(value_, step.name);
    // The result of a call is kept, so that a temporary lasts until the value is put.
    if (step.is_call) value_ = code_.use(code_.keep(code_.call(value_)));
    if (value_ != nullptr) return true;
    const bool is_hidden =
        member->getAccess() == clang::AS_private || member->getAccess() == clang::AS_protected;
    if (step.is_call) {
      return fail(name + " of " + subject() + " cannot be called: it must be " +
                  (is_hidden ? "accessible here, " : "") + "const, take no arguments and return a value");
    }
    return fail(name + " of " + subject() + (is_hidden ? " is not accessible here" : " cannot be read"));
  }

  bool put_size() {
    const QualType type = value_->getType();
    if (is_integer() && !type->isEnumeralType()) return code_.put_integer(value_);
    return fail(subject_with_type(type) + ", and a size is an integer" +
                (has_method("size") ? "; did you mean '" + std::string(so_far_) + ".size()'?" : ""));
  }

  bool put_named_integer() {
    const QualType type = value_->getType();
    clang::VarDecl* value = code_.keep(value_);
    if (type->isBooleanType()) {
      code_.put_name_if(value, llvm::APSInt::get(0), "false");
      code_.put_name_if(value, llvm::APSInt::get(1), "true");
    } else if (const auto* enumeration = llvm::dyn_cast_or_null<clang::EnumDecl>(type->getAsTagDecl())) {
      for (const clang::EnumConstantDecl* constant : enumeration->enumerators())
        code_.put_name_if(value, constant->getInitVal(), constant->getName());
    }
    return code_.put_integer(code_.use(value));
  }

  // A string is any class whose data() gives characters and which has a size(). A path has a native() string.
  bool put_string_class() {
    if (!has_method("data") && has_method("native")) value_ = code_.call(code_.member(value_, "native"));
    if (value_ == nullptr || !has_method("data") || !has_method("size")) return false;
    clang::VarDecl* text = code_.keep(value_);
    Expr* data = code_.call(code_.member(code_.use(text), "data"));
    return data != nullptr && points_to_characters(data->getType()) &&
           code_.put_text(data, code_.call(code_.member(code_.use(text), "size")));
  }

  bool put_label() {
    const QualType type = reader_.value_type;
    const clang::ASTContext& context = sema_.getASTContext();
    constexpr uint64_t kUnbounded = base::kLongestLabel + 1;
    bool is_put = false;
    if (is_integer()) {
      is_put = put_named_integer();
    } else if (points_to_characters(type)) {
      is_put = code_.put_string(value_, kUnbounded);
    } else if (const clang::ArrayType* array = context.getAsArrayType(type)) {
      // An array may be full, and then has no zero at its end.
      const auto* fixed = llvm::dyn_cast<clang::ConstantArrayType>(array);
      const uint64_t size = fixed != nullptr ? fixed->getSize().getZExtValue() : 0;
      is_put =
          is_character(array->getElementType()) && code_.put_string(value_, size != 0 ? size : kUnbounded);
    } else {
      is_put = put_string_class();
    }
    return is_put || fail(subject_with_type(type) +
                          ", and a label is an integer, a bool, an enumeration, a string or a path");
  }

  clang::Sema& sema_;
  ReaderCode& code_;
  PathReader& reader_;
  std::string& error_;
  Expr* value_ = nullptr;
  std::string_view so_far_;  // the part of the path that gave `value_`
};

}  // namespace

std::optional<PathStart> find_start(clang::Sema& sema, const clang::FunctionDecl& function,
                                    std::string_view path, std::string& error) {
  PathStart start;
  for (PathStep step; options::take_step(path, start.steps.empty(), step);) start.steps.push_back(step);
  const PathStep first = start.steps.front();
  const clang::CXXRecordDecl* owner = class_of(function);
  const bool says_this = owner != nullptr && first.name == "this" && !first.is_call &&
                         start.steps.size() > 1 && start.steps[1].follows_pointer;
  Names names;
  if (!says_this && !first.is_call) start.parameter = find_parameter(function, first.name, names);
  if (says_this || start.parameter != nullptr) start.steps.erase(start.steps.begin());
  if (says_this) start.steps.front().follows_pointer = false;

  if (!says_this && is_pack(function, first.name)) {
    error = in_quotes(first.name) + " is a pack of parameters";
  } else if (start.parameter != nullptr) {
    return start;
  } else if (owner != nullptr && (says_this || owner->hasAnyDependentBases() ||
                                  find_member(sema, *owner, first.name) != nullptr)) {
    if (llvm::isa<clang::CXXConstructorDecl>(function)) {
      error = "a member has no value yet as a constructor begins; start at a parameter";
    } else if (llvm::isa<clang::CXXDestructorDecl>(function) && start.steps.front().is_call) {
      error =
          "a member function may need a derived class, which is gone as a destructor begins; start at a data "
          "member";
    } else {
      return start;
    }
  } else {
    if (owner != nullptr) add_member_names(*owner, /*with_hidden=*/true, names);
    error = in_quotes(qualified_name(function)) + " has no " +
            (first.is_call      ? "member function "
             : owner != nullptr ? "parameter or member "
                                : "parameter ") +
            in_quotes(first.name) + suggestion(first.name, names);
  }
  return std::nullopt;
}

std::optional<PathReader> make_reader(clang::Sema& sema, const clang::FunctionDecl& function,
                                      options::Input input, unsigned key, const std::string& symbol,
                                      std::string& error) {
  std::optional<PathStart> start = find_start(sema, function, input.path, error);
  if (!start) return std::nullopt;
  PathReader reader;
  reader.start = std::move(*start);
  ReaderCode code(sema, function,
                  input.kind == options::Input::Kind::Label ? std::optional(key) : std::nullopt, symbol);
  if (!PathFollower(sema, code, reader, error).follow(function, input)) {
    if (error.empty()) error = in_quotes(input.path) + " cannot be read";
    return std::nullopt;
  }
  reader.function = code.finish();
  return reader;
}

}  // namespace nexus::plugin
