#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "ir/scopes.h"

namespace nexus::plugin {
namespace {

OrderedBlocks reachable_without_exception(llvm::Function& function) {
  OrderedBlocks blocks;
  blocks.insert(&function.getEntryBlock());
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (llvm::BasicBlock* next : llvm::successors(blocks[i])) {
      if (!next->isLandingPad()) blocks.insert(next);
    }
  }
  return blocks;
}

// The edges on which the coroutine runs again: it is resumed or destroyed, or await_suspend returns false or throws.
auto edges_back_to_running(const OrderedBlocks& suspending, llvm::Instruction& suspend) {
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
  CoroutineScope(llvm::Function& function, ReportEvent report, bool needs_flag) : report_(report) {
    if (!needs_flag) return;
    llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    is_open_ = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "nexus.open");
    is_open_->setMetadata(kOpenFlagMetadata, llvm::MDNode::get(function.getContext(), {}));
  }

  void open_before(llvm::Instruction& position) {
    note_open(position, true);
    report_(position, {Event::Enter});
  }

  void report_if_open_before(llvm::Instruction& position, const CoroutineEvent& event) {
    if (is_open_ == nullptr) return report_(position, event);
    llvm::IRBuilder<> builder(&position);
    llvm::Value* is_open = builder.CreateLoad(builder.getInt1Ty(), is_open_, /*isVolatile=*/true);
    llvm::Instruction& inside = *llvm::SplitBlockAndInsertIfThen(is_open, position.getIterator(), false);
    if (event.event != Event::Resume) note_open(inside, false);
    report_(inside, event);
  }

  // After llvm.coro.save another thread may resume or free the frame, so the scope is left before it.
  void leave_during(const Suspension& suspension) {
    if (suspension.event == Event::Exit) return report_if_open_before(*suspension.save, {Event::Exit});
    report_(*suspension.save, {suspension.event, &suspension});
    auto& choice = *llvm::cast<llvm::SwitchInst>(suspension.suspend->user_back());
    llvm::ConstantInt* const destroy = llvm::IRBuilder<>(&choice).getInt8(1);
    for (const auto& [from, to] : edges_back_to_running(suspension.blocks(), *suspension.suspend)) {
      const bool is_destroyed =
          from == choice.getParent() && to == choice.findCaseValue(destroy)->getCaseSuccessor();
      report_if_open_before(llvm::SplitBlockPredecessors(to, {from}, ".nexus")->back(),
                            {Event::Resume, &suspension, is_destroyed});
    }
  }

 private:
  void note_open(llvm::Instruction& position, bool is_open) {
    if (is_open_ == nullptr) return;
    llvm::IRBuilder<> builder(&position);
    builder.CreateStore(builder.getInt1(is_open), is_open_, /*isVolatile=*/true);
  }

  ReportEvent report_;
  // Whether the call has begun and not ended: a finished coroutine and one that is destroyed half way share the
  // code that frees them. Volatile, because one that an exception has ended may be destroyed from any suspension
  // point, on a path that the optimizer does not see.
  llvm::AllocaInst* is_open_ = nullptr;
};

}  // namespace

void add_coroutine_scope(llvm::Function& function, const std::vector<Suspension>& suspensions,
                         ReportEvent report, bool needs_flag) {
  CoroutineScope scope(function, report, needs_flag);

  llvm::SmallVector<std::pair<llvm::CallBase*, Event>> ends;
  const OrderedBlocks normal = reachable_without_exception(function);
  for (llvm::CallBase* release : calls_of(function, llvm::Intrinsic::coro_free)) {
    ends.emplace_back(release, normal.contains(release->getParent()) ? Event::Exit : Event::Throw);
  }
  for (llvm::CallBase* end : calls_of(function, llvm::Intrinsic::coro_end)) {
    if (flag_of(*end)) ends.emplace_back(end, Event::Throw);
  }
  for (const auto& [position, event] : ends) scope.report_if_open_before(*position, {event});

  for (const Suspension& suspension : suspensions) scope.leave_during(suspension);
  // The call's state lives in the frame, which exists from here on.
  for (llvm::CallBase* begin : calls_of(function, llvm::Intrinsic::coro_begin)) {
    scope.open_before(*begin->getNextNode());
  }
}

}  // namespace nexus::plugin
