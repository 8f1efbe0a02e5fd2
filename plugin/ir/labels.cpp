#include "ir/labels.h"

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
  for (const Reader& reader : readers) {
    builder
        .CreateCall(function.getParent()->getFunction(reader.symbol), {start_for(function, reader), &call})
        ->setDoesNotThrow();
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
