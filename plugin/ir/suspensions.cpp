#include "ir/suspensions.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace nexus::plugin {
namespace {

llvm::StringRef callee_name(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr ? callee->getName() : "";
}

// A method's `this` is the one pointer that is known to be dereferenceable.
bool is_await_suspend(const llvm::Instruction& instruction) {
  if (!callee_name(instruction).contains("13await_suspend")) return false;
  const auto& call = llvm::cast<llvm::CallBase>(instruction);
  return call.arg_size() != 0 && call.getParamDereferenceableBytes(0) != 0;
}

// From Clang 19 on, await_suspend is called through a wrapper, whose name tells what kind of suspension this is.
void read_wrapper(const llvm::CallBase& intrinsic, Suspension& suspension) {
  auto& wrapper = *llvm::cast<llvm::Function>(intrinsic.getArgOperand(2));
  if (wrapper.getName().rsplit("__await_suspend_wrapper__").second.starts_with("yield"))
    suspension.event = Event::Suspend;
  for (llvm::Instruction& instruction : llvm::instructions(wrapper)) {
    if (!is_await_suspend(instruction)) continue;
    suspension.await_suspend = llvm::cast<llvm::CallBase>(&instruction);
    suspension.awaiter = intrinsic.getArgOperand(0);
  }
}

void find_awaiter(Suspension& suspension) {
  for (llvm::BasicBlock* block : suspension.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      if (callee_name(instruction).starts_with("llvm.coro.await.suspend."))
        return read_wrapper(llvm::cast<llvm::CallBase>(instruction), suspension);
      if (!is_await_suspend(instruction)) continue;
      auto& call = llvm::cast<llvm::CallBase>(instruction);
      // The runtime gets the awaiter before the save.
      const auto* made = llvm::dyn_cast<llvm::Instruction>(call.getArgOperand(0));
      if (made != nullptr && suspension.blocks().contains(const_cast<llvm::BasicBlock*>(made->getParent())))
        return;
      suspension.await_suspend = &call;
      suspension.awaiter = call.getArgOperand(0);
      return;
    }
  }
}

// Follows the values from which an awaiter is made. They pass through temporaries, and a named variable ends the search, so
// all that it meets is part of one operand.
class OperandSearch {
 public:
  // Instructions are admitted in the order of the source, so nothing after a suspension is part of its operand.
  void admit(const llvm::Instruction& instruction) { unclaimed_.insert(&instruction); }

  std::vector<llvm::CallBase*> calls_for(llvm::Value& awaiter) {
    std::vector<llvm::CallBase*> calls;
    for (need(&awaiter); !pending_.empty();) {
      llvm::Instruction& instruction = *pending_.pop_back_val();
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && !callee_name(*call).starts_with("llvm.")) calls.push_back(call);
      for (llvm::Value* operand : instruction.operand_values()) need(operand);
      if (!is_within_temporary(instruction)) continue;
      for (llvm::User* user : instruction.users()) need(user);
    }
    return calls;
  }

 private:
  static bool is_within_temporary(const llvm::Value& pointer) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(pointer.stripInBoundsOffsets());
    return slot != nullptr && !slot->hasMetadata(kVariableMetadata);
  }

  void need(llvm::Value* value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction != nullptr && !callee_name(*value).starts_with("llvm.coro.") &&
        unclaimed_.erase(instruction))
      pending_.push_back(instruction);
  }

  llvm::SmallPtrSet<const llvm::Instruction*, 32> unclaimed_;
  llvm::SmallVector<llvm::Instruction*> pending_;
};

}  // namespace

bool Suspension::uses(llvm::StringRef awaiter_class) const {
  return await_suspend != nullptr &&
         callee_name(*await_suspend).contains((awaiter_class + "13await_suspend").str());
}

OrderedBlocks Suspension::blocks() const {
  OrderedBlocks suspending;
  suspending.insert(suspend->getParent());
  for (size_t i = 0; i < suspending.size(); ++i) {
    if (suspending[i] == save->getParent()) continue;
    suspending.insert(llvm::pred_begin(suspending[i]), llvm::pred_end(suspending[i]));
  }
  return suspending;
}

std::vector<Suspension> find_suspensions(llvm::Function& coroutine) {
  std::vector<Suspension> suspensions;
  OperandSearch search;
  for (llvm::Instruction& instruction : llvm::instructions(coroutine)) {
    search.admit(instruction);
    auto* suspend = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (suspend == nullptr || suspend->getIntrinsicID() != llvm::Intrinsic::coro_suspend) continue;
    auto* save = llvm::dyn_cast<llvm::Instruction>(suspend->getArgOperand(0));
    Suspension& suspension =
        suspensions.emplace_back(Suspension{save != nullptr ? save : suspend, suspend, Event::Await});
    find_awaiter(suspension);
    if (suspension.awaiter != nullptr) suspension.operand = search.calls_for(*suspension.awaiter);
    std::erase_if(suspension.operand, [&](const llvm::CallBase* call) {
      if (callee_name(*call).contains("11yield_value")) suspension.event = Event::Suspend;
      return call == suspension.await_suspend || callee_name(*call).contains("11await_ready") ||
             callee_name(*call).contains("12from_address");
    });
    if (suspensions.size() == 1) suspension.event = Event::Defer;
    if (flag_of(*suspend)) suspension.event = Event::Exit;
  }
  return suspensions;
}

llvm::SmallVector<llvm::CallBase*> calls_of(llvm::Function& function, llvm::Intrinsic::ID intrinsic) {
  llvm::SmallVector<llvm::CallBase*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->getIntrinsicID() == intrinsic) found.push_back(call);
  }
  return found;
}

bool flag_of(const llvm::CallBase& intrinsic) {
  return llvm::cast<llvm::Constant>(intrinsic.getArgOperand(1))->isOneValue();
}

}  // namespace nexus::plugin
