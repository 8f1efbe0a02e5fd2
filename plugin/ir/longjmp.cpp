#include "ir/longjmp.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace nexus::plugin {
namespace {

// vfork and getcontext return twice as well, but leave no call behind.
bool is_setjmp(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && call->canReturnTwice() && callee->getName().ends_with("setjmp") &&
         call->getType()->isIntegerTy();
}

void report_after(llvm::Instruction& setjmp) {
  llvm::IRBuilder<> builder(setjmp.getNextNode());
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(&setjmp), builder.GetInsertPoint(), false));
  builder.SetCurrentDebugLocation(setjmp.getDebugLoc());
  const llvm::FunctionCallee runtime =
      setjmp.getModule()->getOrInsertFunction("nexus_after_longjmp", builder.getVoidTy(), builder.getPtrTy());
  llvm::Value* frame =
      builder.CreateIntrinsic(llvm::Intrinsic::frameaddress, {builder.getPtrTy()}, {builder.getInt32(0)});
  builder.CreateCall(runtime, {frame})->setDoesNotThrow();
}

}  // namespace

void report_longjmps(llvm::Module& module) {
  llvm::SmallVector<llvm::Instruction*> calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (is_setjmp(instruction)) calls.push_back(&instruction);
    }
  }
  for (llvm::Instruction* call : calls) report_after(*call);
}

}  // namespace nexus::plugin
