#include "count/stretches.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "ir/scopes.h"

namespace nexus::plugin {
namespace {

bool only_returns(const llvm::BasicBlock& block) {
  const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&block.back());
  return exit != nullptr && llvm::all_of(block, [&](const llvm::Instruction& each) {
           return llvm::isa<llvm::PHINode>(each) || (units_of(each) == 0 && each.getType()->isVoidTy()) ||
                  (llvm::isa<llvm::BitCastInst, llvm::ExtractValueInst>(each) &&
                   exit->getReturnValue() == &each && llvm::isa<llvm::PHINode>(each.getOperand(0)));
         });
}

bool jumps_after_tail_call(const llvm::BasicBlock& block) {
  const auto* jump = llvm::dyn_cast<llvm::BranchInst>(&block.back());
  if (jump == nullptr || jump->isConditional()) return false;
  const auto last = std::find_if(std::next(block.rbegin()), block.rend(),
                                 [](const llvm::Instruction& each) { return units_of(each) != 0; });
  const auto* call = last != block.rend() ? llvm::dyn_cast<llvm::CallInst>(&*last) : nullptr;
  return call != nullptr && call->isTailCall() && !llvm::isa<llvm::IntrinsicInst>(call) &&
         !call->isInlineAsm();
}

// The code generator gives each tail call a return of its own, unless the shared one has other work, as it soon will.
// Without that, a chain of tail calls would overflow the stack.
void fold_returns(llvm::Function& function, Corrections& corrections) {
  for (llvm::BasicBlock& block : function) {
    llvm::BasicBlock* const next = jumps_after_tail_call(block) ? block.getSingleSuccessor() : nullptr;
    if (next == nullptr || !only_returns(*next)) continue;
    llvm::FoldReturnIntoUncondBranch(llvm::cast<llvm::ReturnInst>(&next->back()), next, &block);
    ++corrections[&block];
  }
}

// Where one loop leads straight into another, the flush after the first needs a block between them.
void separate_loops(llvm::Function& function, Corrections& corrections) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::BasicBlock* const header = loop->getHeader();
    llvm::SmallSetVector<llvm::BasicBlock*, 4> exiting;
    for (llvm::BasicBlock* before : llvm::predecessors(header)) {
      const llvm::Loop* earlier = loops.getLoopFor(before);
      if (earlier != nullptr && !earlier->contains(header) && !loop->contains(before) &&
          llvm::isa<llvm::BranchInst, llvm::SwitchInst>(before->back()))
        exiting.insert(before);
    }
    if (!exiting.empty()) --corrections[llvm::SplitBlockPredecessors(header, exiting.getArrayRef(), "")];
  }
}

Corrections reshape(llvm::Function& function) {
  Corrections corrections;
  fold_returns(function, corrections);
  separate_loops(function, corrections);
  return corrections;
}

// A call may throw, jump away or end the thread. A coroutine may never be resumed.
bool may_not_return(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->isInlineAsm()) return false;
  const llvm::Function* callee = call->getCalledFunction();
  return !call->doesNotThrow() || !call->hasFnAttr(llvm::Attribute::WillReturn) ||
         (callee != nullptr && callee->getName().starts_with("llvm.coro."));
}

}  // namespace

Stretches::Stretches(llvm::Function& function)
    : corrections_(reshape(function)),
      nexus_code_(function),
      dominators_(function),
      loops_(dominators_),
      probabilities_(function, loops_, nullptr, &dominators_),
      frequencies_(function, probabilities_, loops_) {
  for (llvm::BasicBlock& block : function) by_block_[&block] = divide(block);
  for (const llvm::BasicBlock& block : function) by_block_[&block].front().flushes |= follows_loop(block);
}

std::vector<Stretch> Stretches::divide(llvm::BasicBlock& block) const {
  const bool is_entry = block.isEntryBlock();
  std::vector<Stretch> stretches = {
      {is_entry ? &start_of_body(*block.getParent()) : &*block.getFirstInsertionPt(),
       static_cast<uint64_t>(corrections_.lookup(&block) + (is_entry ? 1 : 0))}};
  size_t counted_in = 0;
  for (llvm::Instruction& instruction : block) {
    stretches[counted_in].units += units(instruction);
    const bool is_own = nexus_code_.holds(instruction);
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    // The calls that longjmp has left must not get the work that follows it.
    if (callee != nullptr && callee->getName() == "nexus_after_longjmp") continue;
    if (may_not_return(instruction)) {
      stretches.back().flushes = true;
      // A scope may open or close here, and what follows must count on the other side of that.
      if (!is_own || call == nullptr) continue;
      counted_in = stretches.size();
      stretches.push_back({instruction.getNextNode()});
    } else if (llvm::Value* length = is_own ? nullptr : variable_length_of(instruction)) {
      stretches.push_back({instruction.getNextNode(), 0, length});
    }
  }
  stretches.back().flushes |= llvm::succ_empty(&block);
  return stretches;
}

bool Stretches::follows_loop(const llvm::BasicBlock& block) const {
  return llvm::any_of(llvm::predecessors(&block), [&](const llvm::BasicBlock* before) {
    const llvm::Loop* loop = loops_.getLoopFor(before);
    return loop != nullptr && !loop->contains(&block) && !ends_flushed(*before) &&
           !ends_flushed(*loop->getHeader());
  });
}

}  // namespace nexus::plugin
