#include "ir/verify.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Verifier.h>

#include <map>
#include <set>

#include "ir/runtime_calls.h"
#include "ir/scopes.h"

namespace nexus::plugin {
namespace {

enum class Phase : uint8_t { Before, Running, Suspended, After };

struct PathState {
  const llvm::BasicBlock* block;
  Phase phase;
  std::map<const llvm::Value*, bool> flags;  // the slots in which a coroutine notes whether a scope is open

  auto operator<=>(const PathState&) const = default;
};

const char* apply(Event event, Phase& phase) {
  const Phase before = phase;
  switch (event) {
    case Event::Enter:
      phase = Phase::Running;
      return before == Phase::Before ? nullptr : "enters its scope twice";
    case Event::Resume:
      phase = Phase::Running;
      return before == Phase::Suspended ? nullptr : "resumes a scope that is not suspended";
    default:
      phase = suspends(event) ? Phase::Suspended : Phase::After;
      return before == Phase::Running ? nullptr : "leaves a scope that is not open";
  }
}

// Follows every path of a function on which the sites are awake.
class PathWalker {
 public:
  PathWalker(const llvm::Function& function, const llvm::Value& site) : function_(function), site_(site) {}

  const char* find_fault() {
    visit({&function_.getEntryBlock(), Phase::Before, {}});
    while (!pending_.empty()) {
      PathState state = *pending_.pop_back_val();
      for (const llvm::Instruction& instruction : *state.block) {
        if (const char* fault = step(instruction, state)) return fault;
      }
      const llvm::BasicBlock* only = known_successor(state);
      for (const llvm::BasicBlock* next : llvm::successors(state.block)) {
        if (only == nullptr || next == only) visit({next, state.phase, state.flags});
      }
    }
    return nullptr;
  }

 private:
  void visit(PathState state) {
    if (const auto [stored, is_new] = seen_.insert(std::move(state)); is_new) pending_.push_back(&*stored);
  }

  const char* step(const llvm::Instruction& instruction, PathState& state) const {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (const auto report = call != nullptr ? report_of(*call) : std::nullopt) {
      return call->getArgOperand(0) == &site_ ? apply(report->event, state.phase) : nullptr;
    }
    // The runtime may wake the site at any moment.
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        load != nullptr && load->getPointerOperand() == &site_ && state.phase != Phase::Before) {
      return "tests its site again after enter";
    }
    note_flag(instruction, state);
    if (state.phase == Phase::Before && !function_.isPresplitCoroutine() &&
        llvm::isa<llvm::ReturnInst>(instruction)) {
      return "returns without entering its scope";
    }
    if (state.phase != Phase::Running) return nullptr;
    if (llvm::isa<llvm::ReturnInst>(instruction)) return "returns without leaving its scope";
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::coro_suspend) {
      return "suspends without leaving its scope";
    }
    const auto* pad = llvm::dyn_cast<llvm::LandingPadInst>(&instruction);
    const bool unwinds = llvm::isa<llvm::ResumeInst>(instruction) || unwinds_to_caller(instruction) ||
                         (pad != nullptr && !sees_every_exception(*pad));
    return unwinds ? "unwinds without leaving its scope" : nullptr;
  }

  static void note_flag(const llvm::Instruction& instruction, PathState& state) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr) return;
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(store->getPointerOperand());
    if (slot == nullptr || !slot->hasMetadata(kOpenFlagMetadata)) return;
    state.flags[slot] = llvm::cast<llvm::Constant>(store->getValueOperand())->isOneValue();
  }

  [[nodiscard]] const llvm::BasicBlock* known_successor(const PathState& state) const {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(state.block->getTerminator());
    if (branch == nullptr || !branch->isConditional()) return nullptr;
    const auto* test = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
    // The test of whether the runtime has been linked yet.
    const auto* address =
        llvm::dyn_cast_or_null<llvm::CallBase>(test != nullptr ? test->getOperand(0) : nullptr);
    if (address != nullptr && address->isInlineAsm() && address->arg_size() == 1 &&
        address->getArgOperand(0)->getName().starts_with("nexus_")) {
      return branch->getSuccessor(0);
    }
    const auto* load =
        llvm::dyn_cast<llvm::LoadInst>(test != nullptr ? test->getOperand(0) : branch->getCondition());
    if (load == nullptr) return nullptr;
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(load->getPointerOperand());
    if (load->getPointerOperand() == &site_ || (slot != nullptr && slot->hasMetadata(kAwakeFlagMetadata)))
      return branch->getSuccessor(0);
    const auto flag = state.flags.find(load->getPointerOperand());
    return flag == state.flags.end() ? nullptr : branch->getSuccessor(flag->second ? 0 : 1);
  }

  const llvm::Function& function_;
  const llvm::Value& site_;
  std::set<PathState> seen_;
  llvm::SmallVector<const PathState*> pending_;
};

}  // namespace

std::string find_fault(const llvm::Function& function, llvm::ArrayRef<const llvm::GlobalVariable*> sites) {
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (llvm::verifyFunction(function, &stream)) return "LLVM rejects it: " + complaint;
  for (const llvm::GlobalVariable* site : sites) {
    if (const char* fault = PathWalker(function, *site).find_fault()) return std::string("a path ") + fault;
  }
  return "";
}

}  // namespace nexus::plugin
