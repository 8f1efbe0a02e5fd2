// Builds the body of a function that reads one value and puts it to a call, statement by statement.
#pragma once

#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Sema.h>

#include <optional>
#include <string>

namespace nexus::plugin {

// While it lives, Sema has the access rights of `owner`, and reports no errors. Functions that build an expression take
// null, and return null on failure.
class ReaderCode {
 public:
  // A size has no key.
  ReaderCode(clang::Sema& sema, const clang::FunctionDecl& owner, std::optional<unsigned> key,
             const std::string& symbol);
  ReaderCode(const ReaderCode&) = delete;
  ReaderCode& operator=(const ReaderCode&) = delete;
  ~ReaderCode();

  // The object of that type to which the reader's first parameter points.
  clang::Expr* start(clang::QualType type);
  clang::Expr* dereference(clang::Expr* pointer);
  // Of the object as a constant.
  clang::Expr* member(clang::Expr* object, std::string_view name);
  clang::Expr* call(clang::Expr* method);
  clang::Expr* arrow(clang::Expr* object);
  // Evaluates `value` here, once. use() then makes an expression for it.
  clang::VarDecl* keep(clang::Expr* value);
  clang::Expr* use(clang::VarDecl* variable);

  // Each of these ends the reader where it applies. The first does nothing if the variable has no truth value.
  void put_null_unless(clang::VarDecl* pointer);
  void put_name_if(clang::VarDecl* variable, const llvm::APSInt& value, llvm::StringRef name);

  bool put_integer(clang::Expr* value);
  bool put_string(clang::Expr* text, uint64_t most);
  bool put_text(clang::Expr* data, clang::Expr* size);

  clang::FunctionDecl* finish();

 private:
  clang::FunctionDecl* declare(llvm::StringRef name, llvm::ArrayRef<clang::QualType> parameters);
  clang::Expr* call_runtime(llvm::StringRef name, llvm::ArrayRef<clang::QualType> types,
                            llvm::ArrayRef<clang::Expr*> values);
  clang::Stmt* put_constant(llvm::StringRef text);
  clang::Expr* number(uint64_t value, clang::QualType type);
  clang::Expr* convert(clang::Expr* value, clang::QualType type);
  clang::Expr* complete(clang::Expr* expression);
  bool add(clang::Stmt* statement);
  void end_if(clang::Expr* condition, clang::Stmt* put);
  [[nodiscard]] clang::Stmt* block(llvm::ArrayRef<clang::Stmt*> statements) const;

  clang::Sema& sema_;
  clang::ASTContext& context_;
  clang::SourceLocation where_;
  clang::Sema::ContextRAII access_;
  clang::EnterExpressionEvaluationContext evaluation_;
  clang::Sema::SFINAETrap silence_;
  std::optional<unsigned> key_;
  clang::QualType text_type_;
  clang::FunctionDecl* reader_;
  llvm::SmallVector<clang::Stmt*> statements_;
  bool may_throw_ = false;
};

}  // namespace nexus::plugin
