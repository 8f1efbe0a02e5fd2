#include "source/reader_code.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Sema/DeclSpec.h>

#include "base/labels.h"

namespace nexus::plugin {

using clang::Expr;
using clang::QualType;

namespace {

Expr* or_null(clang::ExprResult result) {
  return result.isUsable() && !result.get()->containsErrors() ? result.get() : nullptr;
}

// Sema still builds an expression that names a private member.
template <class Build>
Expr* if_accessible(clang::Sema& sema, Build build) {
  const clang::Sema::SFINAETrap trap(sema, /*AccessCheckingSFINAE=*/true);
  Expr* const built = or_null(build());
  return trap.hasErrorOccurred() ? nullptr : built;
}

}  // namespace

ReaderCode::ReaderCode(clang::Sema& sema, const clang::FunctionDecl& owner, std::optional<unsigned> key,
                       const std::string& symbol)
    : sema_(sema),
      context_(sema.getASTContext()),
      where_(owner.getLocation()),
      access_(sema, const_cast<clang::FunctionDecl*>(&owner)),
      evaluation_(sema, clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated),
      silence_(sema, /*AccessCheckingSFINAE=*/true),
      key_(key),
      text_type_(context_.getPointerType(context_.CharTy.withConst())),
      reader_(declare(symbol, {context_.VoidPtrTy, context_.VoidPtrTy})) {
  sema_.PushFunctionScope();
}

ReaderCode::~ReaderCode() {
  sema_.DiscardCleanupsInEvaluationContext();
  sema_.PopFunctionScopeInfo();
}

// The function is in no scope of the program's, so its name clashes with none.
clang::FunctionDecl* ReaderCode::declare(llvm::StringRef name, llvm::ArrayRef<QualType> parameters) {
  clang::DeclContext* parent = context_.getTranslationUnitDecl();
  if (context_.getLangOpts().CPlusPlus) {
    parent =
        clang::LinkageSpecDecl::Create(context_, parent, where_, where_, clang::LinkageSpecLanguageIDs::C,
                                       /*HasBraces=*/true);
  }
  const QualType type = context_.getFunctionType(context_.VoidTy, parameters, {});
  auto* function =
      clang::FunctionDecl::Create(context_, parent, where_, where_, &context_.Idents.get(name), type,
                                  context_.getTrivialTypeSourceInfo(type, where_), clang::SC_Extern);
  llvm::SmallVector<clang::ParmVarDecl*> declarations;
  for (const QualType parameter : parameters) {
    declarations.push_back(clang::ParmVarDecl::Create(context_, function, where_, where_, nullptr, parameter,
                                                      nullptr, clang::SC_None, nullptr));
    declarations.back()->setScopeInfo(0, declarations.size() - 1);
  }
  function->setParams(declarations);
  function->setImplicit();
  function->addAttr(clang::NoThrowAttr::CreateImplicit(context_));
  return function;
}

Expr* ReaderCode::use(clang::VarDecl* variable) {
  if (variable == nullptr) return nullptr;
  variable->setIsUsed();
  return clang::DeclRefExpr::Create(context_, {}, {}, variable, false, where_,
                                    variable->getType().getNonReferenceType(), clang::VK_LValue);
}

Expr* ReaderCode::convert(Expr* value, QualType type) {
  if (value == nullptr) return nullptr;
  return or_null(
      sema_.BuildCStyleCastExpr(where_, context_.getTrivialTypeSourceInfo(type, where_), where_, value));
}

Expr* ReaderCode::start(QualType type) {
  // A reference is stored as a pointer.
  if (type->isReferenceType()) return dereference(start(context_.getPointerType(type.getNonReferenceType())));
  return dereference(convert(use(reader_->getParamDecl(0)), context_.getPointerType(type)));
}

Expr* ReaderCode::dereference(Expr* pointer) {
  return pointer != nullptr ? or_null(sema_.CreateBuiltinUnaryOp(where_, clang::UO_Deref, pointer)) : nullptr;
}

Expr* ReaderCode::member(Expr* object, std::string_view name) {
  if (object == nullptr) return nullptr;
  object =
      sema_.ImpCastExprToType(object, object->getType().withConst(), clang::CK_NoOp, clang::VK_LValue).get();
  clang::CXXScopeSpec no_scope;
  return if_accessible(sema_, [&] {
    return sema_.BuildMemberReferenceExpr(object, object->getType(), where_, /*IsArrow=*/false, no_scope, {},
                                          nullptr, {&context_.Idents.get(name), where_}, nullptr, nullptr);
  });
}

Expr* ReaderCode::call(Expr* method) {
  may_throw_ = true;
  return method != nullptr
             ? if_accessible(sema_, [&] { return sema_.BuildCallExpr(nullptr, method, where_, {}, where_); })
             : nullptr;
}

Expr* ReaderCode::arrow(Expr* object) {
  may_throw_ = true;
  if (object == nullptr) return nullptr;
  object =
      sema_.ImpCastExprToType(object, object->getType().withConst(), clang::CK_NoOp, clang::VK_LValue).get();
  return if_accessible(sema_, [&] { return sema_.BuildOverloadedArrowExpr(nullptr, object, where_); });
}

clang::VarDecl* ReaderCode::keep(Expr* value) {
  if (value == nullptr || value->getType()->isVoidType()) return nullptr;
  QualType type = value->getType().getUnqualifiedType();
  if (type->isRecordType() || type->isArrayType())
    type = context_.getLValueReferenceType(value->getType().withConst());
  auto* variable =
      clang::VarDecl::Create(context_, reader_, where_, where_, &context_.Idents.get("step"), type,
                             context_.getTrivialTypeSourceInfo(type, where_), clang::SC_None);
  variable->setImplicit();
  sema_.AddInitializerToDecl(variable, value, /*DirectInit=*/false);
  if (variable->isInvalidDecl() || or_null(variable->getInit()) == nullptr) return nullptr;
  add(new (context_) clang::DeclStmt(clang::DeclGroupRef(variable), where_, where_));
  return variable;
}

Expr* ReaderCode::number(uint64_t value, QualType type) {
  return clang::IntegerLiteral::Create(
      context_, llvm::APInt(64, value).zextOrTrunc(context_.getIntWidth(type)), type, where_);
}

Expr* ReaderCode::complete(Expr* expression) {
  return expression != nullptr ? or_null(sema_.ActOnFinishFullExpr(expression, where_, false)) : nullptr;
}

Expr* ReaderCode::call_runtime(llvm::StringRef name, llvm::ArrayRef<QualType> types,
                               llvm::ArrayRef<Expr*> values) {
  llvm::SmallVector<QualType> parameters = {context_.VoidPtrTy};
  llvm::SmallVector<Expr*> arguments = {use(reader_->getParamDecl(1))};
  if (key_) {
    parameters.push_back(context_.UnsignedIntTy);
    arguments.push_back(number(*key_, context_.UnsignedIntTy));
  }
  for (const auto& [type, value] : llvm::zip(types, values)) {
    parameters.push_back(type);
    arguments.push_back(convert(value, type));
  }
  if (llvm::is_contained(arguments, nullptr)) return nullptr;
  clang::FunctionDecl* function = declare(name, parameters);
  Expr* callee =
      clang::DeclRefExpr::Create(context_, {}, {}, function, false, where_, function->getType(),
                                 context_.getLangOpts().CPlusPlus ? clang::VK_LValue : clang::VK_PRValue);
  return complete(or_null(sema_.BuildCallExpr(nullptr, callee, where_, arguments, where_)));
}

clang::Stmt* ReaderCode::put_constant(llvm::StringRef text) {
  if (!key_) return block({});
  Expr* literal =
      clang::StringLiteral::Create(context_, text, clang::StringLiteralKind::Ordinary, /*Pascal=*/false,
                                   context_.getStringLiteralArrayType(context_.CharTy, text.size()), where_);
  return call_runtime("nexus_put_text", {text_type_, context_.getSizeType()},
                      {literal, number(text.size(), context_.UnsignedLongLongTy)});
}

bool ReaderCode::add(clang::Stmt* statement) {
  if (statement != nullptr) statements_.push_back(statement);
  return statement != nullptr;
}

clang::Stmt* ReaderCode::block(llvm::ArrayRef<clang::Stmt*> statements) const {
  return clang::CompoundStmt::Create(context_, statements, {}, where_, where_);
}

void ReaderCode::end_if(Expr* condition, clang::Stmt* put) {
  add(clang::IfStmt::Create(context_, where_, clang::IfStatementKind::Ordinary, nullptr, nullptr, condition,
                            where_, where_,
                            block({put, clang::ReturnStmt::Create(context_, where_, nullptr, nullptr)})));
}

void ReaderCode::put_null_unless(clang::VarDecl* pointer) {
  Expr* truth = use(pointer);
  if (truth != nullptr && context_.getLangOpts().CPlusPlus)
    truth = if_accessible(sema_, [&] { return sema_.PerformContextuallyConvertToBool(truth); });
  if (truth == nullptr) return;
  if (Expr* is_null = complete(or_null(sema_.CreateBuiltinUnaryOp(where_, clang::UO_LNot, truth))))
    end_if(is_null, put_constant(base::kNullValue));
}

void ReaderCode::put_name_if(clang::VarDecl* variable, const llvm::APSInt& value, llvm::StringRef name) {
  const QualType widest = context_.UnsignedLongLongTy;
  Expr* actual = convert(use(variable), widest);
  if (actual == nullptr) return;
  Expr* is_equal = complete(or_null(sema_.CreateBuiltinBinOp(
      where_, clang::BO_EQ, actual, number(value.extOrTrunc(64).getZExtValue(), widest))));
  end_if(is_equal, put_constant(name));
}

bool ReaderCode::put_integer(Expr* value) {
  if (value == nullptr) return false;
  if (!key_) return add(call_runtime("nexus_put_size", {context_.LongLongTy}, {value}));
  return add(value->getType()->isSignedIntegerOrEnumerationType()
                 ? call_runtime("nexus_put_int", {context_.LongLongTy}, {value})
                 : call_runtime("nexus_put_uint", {context_.UnsignedLongLongTy}, {value}));
}

bool ReaderCode::put_string(Expr* text, uint64_t most) {
  return add(call_runtime("nexus_put_string", {text_type_, context_.getSizeType()},
                          {text, number(most, context_.UnsignedLongLongTy)}));
}

bool ReaderCode::put_text(Expr* data, Expr* size) {
  return add(call_runtime("nexus_put_text", {text_type_, context_.getSizeType()}, {data, size}));
}

clang::FunctionDecl* ReaderCode::finish() {
  clang::Stmt* body = block(statements_);
  if (may_throw_ && context_.getLangOpts().CXXExceptions) {
    clang::Stmt* handler =
        new (context_) clang::CXXCatchStmt(where_, nullptr, block({put_constant(base::kErrorValue)}));
    body = block(
        {clang::CXXTryStmt::Create(context_, where_, llvm::cast<clang::CompoundStmt>(body), {handler})});
  }
  reader_->setBody(body);
  reader_->addAttr(clang::NoDebugAttr::CreateImplicit(context_));
  reader_->addAttr(clang::NoInstrumentFunctionAttr::CreateImplicit(context_));
  reader_->addAttr(clang::NoProfileFunctionAttr::CreateImplicit(context_));
  return reader_;
}

}  // namespace nexus::plugin
