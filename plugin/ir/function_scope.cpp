#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "ir/labels.h"
#include "ir/scopes.h"

namespace nexus::plugin {
namespace {

// The stores that let a debugger show the parameters belong to the prologue.
bool is_prologue(const llvm::Instruction& instruction) {
  if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) return slot->isStaticAlloca();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return llvm::isa<llvm::AllocaInst>(store->getPointerOperand());
  }
  return llvm::isa<llvm::CastInst>(instruction) || instruction.isDebugOrPseudoInst();
}

llvm::BasicBlock& add_cleanup_pad(llvm::Function& function, llvm::StringRef personality) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "nexus.unwind", &function));
  if (!function.hasPersonalityFn()) {
    auto* type = llvm::FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/true);
    function.setPersonalityFn(
        llvm::cast<llvm::Constant>(function.getParent()->getOrInsertFunction(personality, type).getCallee()));
  }
  llvm::LandingPadInst* pad =
      builder.CreateLandingPad(llvm::StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 0);
  pad->setCleanup(true);
  builder.CreateResume(pad);
  return *builder.GetInsertBlock();
}

// Afterwards every exception leaves the function through a `resume`.
void route_exceptions_through_pads(llvm::Function& function, llvm::StringRef personality) {
  llvm::SmallVector<llvm::CallInst*> throwing;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (unwinds_to_caller(instruction)) throwing.push_back(llvm::cast<llvm::CallInst>(&instruction));
    auto* pad = llvm::dyn_cast<llvm::LandingPadInst>(&instruction);
    if (pad != nullptr && !sees_every_exception(*pad)) pad->setCleanup(true);
  }
  if (throwing.empty()) return;
  llvm::BasicBlock& cleanup = add_cleanup_pad(function, personality);
  // From the last to the first, so that each split moves few instructions.
  for (llvm::CallInst* call : llvm::reverse(throwing)) llvm::changeToInvokeAndSplitBasicBlock(call, &cleanup);
}

}  // namespace

llvm::Instruction& start_of_body(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  const auto start = llvm::find_if_not(entry, is_prologue);
  for (llvm::Instruction& later : llvm::make_early_inc_range(llvm::make_range(start, entry.end()))) {
    if (llvm::isa<llvm::AllocaInst>(later) && is_prologue(later)) later.moveBefore(entry, start);
  }
  return *start;
}

bool unwinds_to_caller(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || call->doesNotThrow() || call->isMustTailCall()) return false;
  if (call->getFunction()->doesNotThrow() || call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic) {
    return false;
  }
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
  return assembly == nullptr || assembly->canThrow();
}

bool sees_every_exception(const llvm::LandingPadInst& pad) {
  for (unsigned index = 0; index < pad.getNumClauses(); ++index) {
    const llvm::Constant& clause = *pad.getClause(index);
    // catch (...), or throw().
    if (pad.isCatch(index) ? clause.isNullValue() : clause.getType()->getArrayNumElements() == 0) return true;
  }
  return pad.isCleanup();
}

void add_function_scope(llvm::Function& function, RuntimeCalls& calls, llvm::StringRef personality) {
  route_exceptions_through_pads(function, personality);
  llvm::Instruction* const mark = last_parameter_mark(function);
  calls.insert_before(mark != nullptr ? *mark->getNextNode() : start_of_body(function), Event::Enter);

  llvm::SmallVector<llvm::Instruction*> exits;
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(block.back())) exits.push_back(&block.back());
  }
  for (llvm::Instruction* exit : exits) {
    if (llvm::CallInst* tail_call = exit->getParent()->getTerminatingMustTailCall()) {
      calls.insert_before(*tail_call, Event::Exit);
    } else if (auto* normal = llvm::dyn_cast<llvm::ReturnInst>(exit)) {
      calls.insert_before(*exit, Event::Exit, normal->getReturnValue());
    } else {
      calls.insert_before(*exit, Event::Throw);
    }
  }
}

}  // namespace nexus::plugin
