#include "ir/labels.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace nexus::plugin {
namespace {

// The index of the parameter that `instruction` marks, if it is a mark.
std::optional<unsigned> marked_parameter(const llvm::Value& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  llvm::StringRef text;
  unsigned index = 0;
  if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::var_annotation ||
      !llvm::getConstantStringInfo(call->getArgOperand(1), text) || !text.consume_front(kParameterMark) ||
      text.getAsInteger(10, index)) {
    return std::nullopt;
  }
  return index;
}

// `this`, or the address of the parameter. Null if it is not known.
llvm::Value* start_for(llvm::Function& function, const Reader& reader) {
  if (!reader.parameter)
    return function.getArg(function.hasParamAttribute(0, llvm::Attribute::StructRet) ? 1 : 0);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (marked_parameter(instruction) == reader.parameter) return instruction.getOperand(0);
  }
  return nullptr;
}

// What a reader calls to put its value, and to catch an exception.
bool is_readers_own(const llvm::Function& callee) {
  const llvm::StringRef name = callee.getName();
  return name.starts_with("nexus_put_") || name == "__cxa_begin_catch" || name == "__cxa_end_catch" ||
         name == "__clang_call_terminate";
}

// Only code that this file does not have can reach errno or a cancellation point. So an inline getter cannot.
bool calls_unknown_code(const llvm::Function& reader) {
  llvm::SmallSetVector<const llvm::Function*, 8> reached;
  reached.insert(&reader);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const llvm::Instruction& instruction : llvm::instructions(*reached[next])) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      const llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr) return true;
      if (callee->isIntrinsic() || is_readers_own(*callee)) continue;
      if (callee->isDeclaration() || callee->isInterposable()) return true;
      reached.insert(callee);
    }
  }
  return false;
}

// The code that `emit` adds can neither leave errno changed nor act on pthread_cancel.
void shield(llvm::IRBuilder<>& builder, llvm::function_ref<void()> emit) {
  constexpr int kCancelDisable = 1;  // PTHREAD_CANCEL_DISABLE
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  llvm::Module& module = *function.getParent();
  llvm::Type* integer = builder.getInt32Ty();
  const auto call = [&](llvm::FunctionCallee callee, llvm::ArrayRef<llvm::Value*> arguments) {
    llvm::CallInst* made = builder.CreateCall(callee, arguments);
    made->setDoesNotThrow();
    return made;
  };
  const llvm::FunctionCallee set_cancel_state =
      module.getOrInsertFunction("pthread_setcancelstate", integer, integer, builder.getPtrTy());
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::Value* state = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(integer);
  llvm::Value* error = call(module.getOrInsertFunction("__errno_location", builder.getPtrTy()), {});
  llvm::Value* error_before = builder.CreateLoad(integer, error);
  call(set_cancel_state, {builder.getInt32(kCancelDisable), state});
  emit();
  call(set_cancel_state, {builder.CreateLoad(integer, state), state});
  builder.CreateStore(error_before, error);
}

}  // namespace

llvm::Instruction* last_parameter_mark(llvm::Function& function) {
  llvm::Instruction* last = nullptr;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (marked_parameter(instruction)) last = &instruction;
  }
  return last;
}

bool can_call_readers(llvm::Function& function, const std::vector<Reader>& readers) {
  return llvm::all_of(readers, [&](const Reader& reader) {
    return function.getParent()->getFunction(reader.symbol) != nullptr &&
           start_for(function, reader) != nullptr;
  });
}

void call_readers(llvm::IRBuilder<>& builder, const std::vector<Reader>& readers, llvm::Value& call) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  const auto code_of = [&](const Reader& reader) { return function.getParent()->getFunction(reader.symbol); };
  const auto call_all = [&] {
    for (const Reader& reader : readers)
      builder.CreateCall(code_of(reader), {start_for(function, reader), &call})->setDoesNotThrow();
  };
  if (llvm::any_of(readers, [&](const Reader& reader) { return calls_unknown_code(*code_of(reader)); })) {
    shield(builder, call_all);
  } else {
    call_all();
  }
}

bool remove_label_scaffolding(llvm::Module& module) {
  bool has_readers = false;
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    has_readers |= function.getName().starts_with(kReaderPrefix);
    if (function.getIntrinsicID() == llvm::Intrinsic::var_annotation) {
      for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
        if (marked_parameter(*user)) llvm::cast<llvm::Instruction>(user)->eraseFromParent();
      }
    } else if (function.isDeclaration() && function.getName().starts_with("nexus_put_")) {
      function.addFnAttr(llvm::Attribute::NonLazyBind);
    } else if (function.getName().starts_with(kReaderPrefix) && function.use_empty()) {
      function.eraseFromParent();
    } else if (function.getName().starts_with(kReaderPrefix)) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
      // Inlined, it is no frame of the stacks that are sampled in it.
      function.removeFnAttr(llvm::Attribute::OptimizeNone);
      function.removeFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  return has_readers;
}

}  // namespace nexus::plugin
