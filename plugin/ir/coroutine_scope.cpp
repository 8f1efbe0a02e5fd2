#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "ir/scopes.h"

namespace nexus::plugin {
namespace {

using BlockSet = llvm::SmallSetVector<llvm::BasicBlock*, 8>;

llvm::SmallVector<llvm::CallBase*> calls_of(llvm::Function& function, llvm::Intrinsic::ID intrinsic) {
  llvm::SmallVector<llvm::CallBase*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->getIntrinsicID() == intrinsic) found.push_back(call);
  }
  return found;
}

// The second argument of llvm.coro.suspend says "final", and that of llvm.coro.end "unwinding".
bool flag_of(const llvm::CallBase& intrinsic) {
  return llvm::cast<llvm::Constant>(intrinsic.getArgOperand(1))->isOneValue();
}

BlockSet reachable_without_exception(llvm::Function& function) {
  BlockSet blocks;
  blocks.insert(&function.getEntryBlock());
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (llvm::BasicBlock* next : llvm::successors(blocks[i])) {
      if (!next->isLandingPad()) blocks.insert(next);
    }
  }
  return blocks;
}

// The blocks from `save` to `suspend`.
BlockSet blocks_between(llvm::Instruction& save, llvm::Instruction& suspend) {
  BlockSet suspending;
  suspending.insert(suspend.getParent());
  for (size_t i = 0; i < suspending.size(); ++i) {
    if (suspending[i] == save.getParent()) continue;
    suspending.insert(llvm::pred_begin(suspending[i]), llvm::pred_end(suspending[i]));
  }
  return suspending;
}

// Clang calls await_suspend through a wrapper, whose name is all that tells what kind of suspension this is.
Event event_of(const BlockSet& suspending) {
  for (const llvm::BasicBlock* block : suspending) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || !callee->getName().starts_with("llvm.coro.await.suspend.")) continue;
      const llvm::StringRef kind =
          call->getArgOperand(2)->getName().rsplit("__await_suspend_wrapper__").second;
      if (kind.starts_with("init")) return Event::Defer;
      if (kind.starts_with("yield")) return Event::Suspend;
    }
  }
  return Event::Await;
}

// The edges on which the coroutine runs again: it is resumed or destroyed, or await_suspend returns false or throws.
auto edges_back_to_running(const BlockSet& suspending, llvm::Instruction& suspend) {
  const llvm::BasicBlock* suspended = llvm::cast<llvm::SwitchInst>(suspend.user_back())->getDefaultDest();
  llvm::SmallSetVector<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>, 4> edges;
  for (llvm::BasicBlock* from : suspending) {
    for (llvm::BasicBlock* to : llvm::successors(from)) {
      if (to != suspended && !suspending.contains(to)) edges.insert({from, to});
    }
  }
  return edges;
}

class CoroutineScope {
 public:
  CoroutineScope(llvm::Function& function, RuntimeCalls& calls) : calls_(calls) {
    llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    is_open_ = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "nexus.open");
    is_open_->setMetadata(kOpenFlagMetadata, llvm::MDNode::get(function.getContext(), {}));
  }

  void open_before(llvm::Instruction& position) {
    note_open(position, true);
    calls_.insert_before(position, Event::Enter);
  }

  void report_if_open_before(llvm::Instruction& position, Event event) {
    llvm::IRBuilder<> builder(&position);
    llvm::Value* is_open = builder.CreateLoad(builder.getInt1Ty(), is_open_, /*isVolatile=*/true);
    llvm::Instruction& inside = *llvm::SplitBlockAndInsertIfThen(is_open, position.getIterator(), false);
    if (event != Event::Resume) note_open(inside, false);
    calls_.insert_before(inside, event);
  }

  // After llvm.coro.save another thread may resume or free the frame, so the scope is left before it.
  void leave_during(llvm::CallBase& suspend) {
    auto* save = llvm::dyn_cast<llvm::Instruction>(suspend.getArgOperand(0));
    if (save == nullptr) save = &suspend;
    if (flag_of(suspend)) {
      report_if_open_before(*save, Event::Exit);
      return;
    }
    calls_.insert_before(*save, event_of(blocks_between(*save, suspend)));
    for (const auto& [from, to] : edges_back_to_running(blocks_between(*save, suspend), suspend)) {
      report_if_open_before(llvm::SplitBlockPredecessors(to, {from}, ".nexus")->back(), Event::Resume);
    }
  }

 private:
  void note_open(llvm::Instruction& position, bool is_open) {
    llvm::IRBuilder<> builder(&position);
    builder.CreateStore(builder.getInt1(is_open), is_open_, /*isVolatile=*/true);
  }

  RuntimeCalls& calls_;
  // Whether the call has begun and not ended: a finished coroutine and one that is destroyed half way share the
  // code that frees them. Volatile, because one that an exception has ended may be destroyed from any suspension
  // point, on a path that the optimizer does not see.
  llvm::AllocaInst* is_open_;
};

}  // namespace

void add_coroutine_scope(llvm::Function& function, RuntimeCalls& calls) {
  CoroutineScope scope(function, calls);

  llvm::SmallVector<std::pair<llvm::CallBase*, Event>> ends;
  const BlockSet normal = reachable_without_exception(function);
  for (llvm::CallBase* release : calls_of(function, llvm::Intrinsic::coro_free)) {
    ends.emplace_back(release, normal.contains(release->getParent()) ? Event::Exit : Event::Throw);
  }
  for (llvm::CallBase* end : calls_of(function, llvm::Intrinsic::coro_end)) {
    if (flag_of(*end)) ends.emplace_back(end, Event::Throw);
  }
  for (const auto& [position, event] : ends) scope.report_if_open_before(*position, event);

  for (llvm::CallBase* suspend : calls_of(function, llvm::Intrinsic::coro_suspend))
    scope.leave_during(*suspend);
  // The call's state lives in the frame, which exists from here on.
  for (llvm::CallBase* begin : calls_of(function, llvm::Intrinsic::coro_begin)) {
    scope.open_before(*begin->getNextNode());
  }
}

}  // namespace nexus::plugin
