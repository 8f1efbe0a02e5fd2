#include "ir/fast_path.h"

#include <llvm/IR/InstIterator.h>
#include <nexus/inline.h>

#include "ir/steps.h"

namespace nexus::plugin {
namespace {

using llvm::AtomicOrdering;
using llvm::BasicBlock;
using llvm::Value;

constexpr Field kReturnAddress{"frame.return_address", 8, 8};
constexpr Field kTally{"thread.tallies[]", 0, 8};
constexpr Field kRecent{"tally.recent[]", offsetof(nexus_tally, recent), sizeof(nexus_u32)};
constexpr Field kEvent{"tracer.events[]", 0, 8};
constexpr Field kPosition{"tracer.position[]", 0, 8};
constexpr int64_t kScopeSize = sizeof(nexus_scope);

// The atomic load whose value decides whether `block` runs, or null.
llvm::LoadInst* load_tested_before(BasicBlock& block) {
  BasicBlock* const before = block.getSinglePredecessor();
  const auto* branch =
      before != nullptr ? llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
  const auto* test = branch != nullptr && branch->isConditional()
                         ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition())
                         : nullptr;
  auto* load = test != nullptr ? llvm::dyn_cast<llvm::LoadInst>(test->getOperand(0)) : nullptr;
  return load != nullptr && load->isAtomic() && load->getParent() == before ? load : nullptr;
}

// Each event is the function of that name in <nexus/inline.h>, whose comments say why.
class FastPathBuilder : Steps {
 public:
  explicit FastPathBuilder(llvm::CallInst& fallback)
      : Steps(fallback.getContext()),
        fallback_(fallback),
        before_(fallback.getParent()),
        slow_(before_->splitBasicBlock(&fallback)),
        after_(slow_->splitBasicBlock(fallback.getNextNode())) {}

  FastPath build(Report report) {
    before_->getTerminator()->eraseFromParent();
    SetInsertPoint(before_);
    SetCurrentDebugLocation(fallback_.getDebugLoc());
    BasicBlock* const first = new_block();
    CreateBr(first);
    SetInsertPoint(first);
    if (report.event == Event::Enter) {
      Value* const state = acquire_state();
      leave_if(CreateICmpULE(CreateTrunc(state, getInt32Ty()), getInt32(NEXUS_SITE_NEW)), slow_);
      Value* const thread = thread_local_word(load(site(), NEXUS_FIELD(inline_site, thread_offset)));
      report.kind == Kind::Profile ? profile_enter(thread, state) : trace_enter(thread, state);
    } else {
      Value* const offset = load(site(), NEXUS_FIELD(inline_site, thread_offset));
      leave_if(CreateIsNull(offset), slow_);
      Value* const thread = thread_local_word(offset);
      report.kind == Kind::Profile ? profile_exit(thread) : trace_exit(thread);
    }
    CreateBr(after_);
    return {report, first, after_};
  }

 private:
  // An event that is being written.
  struct Writing {
    Value* thread;
    BasicBlock* decline;
    Value* position;
    Value* number;
    Value* index;
    Value* top;
  };

  Value* site() { return number(fallback_.getArgOperand(0)); }
  Value* call() { return number(fallback_.getArgOperand(1)); }
  // The test for a dormant site has just read it, unless the optimizer has rearranged that.
  Value* acquire_state() {
    llvm::LoadInst* const tested = load_tested_before(*before_);
    if (tested == nullptr || tested->getPointerOperand() != fallback_.getArgOperand(0))
      return load(site(), NEXUS_FIELD(site, state), AtomicOrdering::Acquire);
    tested->setAtomic(AtomicOrdering::Acquire);
    return CreateZExt(tested, getInt64Ty());
  }
  Value* tally_of(Value* thread, Value* state) {
    return load(element(load(thread, NEXUS_FIELD(thread, tallies)), state, kTally.size), kTally);
  }
  Value* is_timed(Value* tally) { return CreateIsNotNull(load(tally, NEXUS_FIELD(tally, timed))); }

  void fill(Value* scope, Value* state) {
    store(scope, NEXUS_FIELD(scope, frame), frame());
    store(scope, NEXUS_FIELD(scope, return_address), load(frame(), kReturnAddress));
    store(scope, NEXUS_FIELD(scope, state), state);
  }

  void profile_enter(Value* thread, Value* state) {
    leave_if(CreateICmpUGE(state, load(thread, NEXUS_FIELD(thread, tally_count))), slow_);
    Value* const tally = tally_of(thread, state);
    leave_if(CreateIsNull(tally), slow_);
    Value* const open_since = load(tally, NEXUS_FIELD(tally, open_since));
    leave_if(CreateIsNotNull(CreateOr(open_since, load(tally, NEXUS_FIELD(tally, slow)))), slow_);
    Value* const outer = load(thread, NEXUS_FIELD(thread, top));
    leave_if(CreateICmpUGE(frame(), load(outer, NEXUS_FIELD(scope, frame))), slow_);
    leave_if(CreateICmpUGE(outer, load(thread, NEXUS_FIELD(thread, last))), slow_);

    Value* const scope = plus(outer, kScopeSize);
    store(scope, NEXUS_FIELD(scope, call), call());
    fill(scope, state);
    store(call(), NEXUS_FIELD(call, private1), thread);
    Value* const start = run_if(is_timed(tally), getInt64(1), [&] {
      Value* const now = counter();
      store(call(), NEXUS_FIELD(call, private0), now);
      return now;
    });
    store(scope, NEXUS_FIELD(scope, start), start);
    store(thread, NEXUS_FIELD(thread, top), scope);
    BasicBlock* const undo =
        detour(slow_, [&] { store(thread, NEXUS_FIELD(thread, top), plus(scope, -kScopeSize)); });
    leave_if(CreateICmpNE(load(scope, NEXUS_FIELD(scope, call)), call()), undo);
    store(tally, NEXUS_FIELD(tally, open_since), start);
    store(tally, NEXUS_FIELD(tally, calls), plus(load(tally, NEXUS_FIELD(tally, calls)), 1));
  }

  void profile_exit(Value* thread) {
    Value* const scope = load(thread, NEXUS_FIELD(thread, top));
    leave_if(CreateIsNull(scope), slow_);
    leave_if(CreateICmpNE(load(scope, NEXUS_FIELD(scope, call)), call()), slow_);
    Value* const tally = tally_of(thread, load(scope, NEXUS_FIELD(scope, state)));
    store(scope, NEXUS_FIELD(scope, call), getInt64(0));
    run_if(is_timed(tally), nullptr, [&] {
      Value* const now = counter();
      add_duration(tally, CreateSub(now, load(scope, NEXUS_FIELD(scope, start))));
      return nullptr;
    });
    store(tally, NEXUS_FIELD(tally, open_since), getInt64(0), AtomicOrdering::Release);
    store(thread, NEXUS_FIELD(thread, top), plus(scope, -kScopeSize));
  }

  void add_duration(Value* tally, Value* duration) {
    BasicBlock* const hand_over = detour(slow_, [&] {
      store(call(), NEXUS_FIELD(call, private0), duration);
      store(call(), NEXUS_FIELD(call, private1), getInt64(NEXUS_CALL_ENDED));
    });
    Value* const count = load(tally, NEXUS_FIELD(tally, recent_count));
    leave_if(CreateICmpUGE(duration, load(tally, NEXUS_FIELD(tally, threshold))), hand_over);
    leave_if(CreateICmpUGE(count, getInt64(NEXUS_RECENT_CALLS)), hand_over);
    store(element(tally, count, kRecent.size), kRecent, duration);
    store(tally, NEXUS_FIELD(tally, recent_count), plus(count, 1), AtomicOrdering::Release);
  }

  void release(Value* thread) {
    store(thread, NEXUS_FIELD(thread, tracer.writer), getInt64(NEXUS_NO_WRITER));
  }

  Writing begin_event(Value* thread) {
    leave_if(CreateICmpNE(load(thread, NEXUS_FIELD(thread, tracer.writer)), getInt64(NEXUS_NO_WRITER)),
             slow_);
    store(thread, NEXUS_FIELD(thread, tracer.writer), frame());
    BasicBlock* const decline = detour(slow_, [&] { release(thread); });
    Value* const position = load(thread, NEXUS_FIELD(thread, tracer.position));
    Value* const number = load(position, kPosition);
    Value* const index = CreateSub(number, load(thread, NEXUS_FIELD(thread, tracer.start)));
    leave_if(CreateICmpUGE(index, load(thread, NEXUS_FIELD(thread, tracer.room))), decline);
    return {thread, decline, position, number, index, load(thread, NEXUS_FIELD(thread, tracer.top))};
  }

  void send_event(const Writing& event, uint64_t kind, Value* state) {
    Value* const untimed = CreateOr(CreateShl(CreateLShr(state, 1), NEXUS_EVENT_COUNT_BITS), kind);
    Value* const word = run_if(CreateIsNotNull(CreateAnd(state, NEXUS_TRACE_TIMED)), untimed, [&] {
      return CreateOr(untimed, CreateAnd(counter(), (uint64_t{1} << NEXUS_EVENT_COUNT_BITS) - 1));
    });
    store(element(load(event.thread, NEXUS_FIELD(thread, tracer.events)), event.index, kEvent.size), kEvent,
          word);
    store(event.position, kPosition, plus(event.number, 1), AtomicOrdering::Release);
  }

  // The runtime gets a null call if it is only to send what a signal handler has put aside.
  void end_event(const Writing& event) {
    release(event.thread);
    const llvm::SmallVector<BasicBlock*> declining(llvm::predecessors(slow_));
    llvm::PHINode* const argument = llvm::IRBuilder<>(&fallback_).CreatePHI(getPtrTy(), 0);
    for (BasicBlock* block : declining) argument->addIncoming(fallback_.getArgOperand(1), block);
    argument->addIncoming(llvm::ConstantPointerNull::get(getPtrTy()), BB);
    leave_if(CreateIsNull(load(event.thread, NEXUS_FIELD(thread, tracer.room))), slow_);
    fallback_.setArgOperand(1, argument);
    fallback_.setAttributes(fallback_.getAttributes().removeParamAttributes(Context, 1));
  }

  void trace_enter(Value* thread, Value* state) {
    const Writing event = begin_event(thread);
    Value* const outer = load(event.top, NEXUS_FIELD(scope, frame));
    run_if(
        CreateIsNotNull(outer), nullptr,
        [&] {
          leave_if(CreateICmpUGE(CreateSub(outer, frame()), getInt64(NEXUS_NEAR_FRAME)), event.decline);
          leave_if(CreateICmpEQ(load(event.top, NEXUS_FIELD(scope, call)), call()), event.decline);
          Value* const expected = load(event.top, NEXUS_FIELD(scope, return_address));
          leave_if(CreateICmpNE(expected, load(outer, kReturnAddress)), event.decline);
          return nullptr;
        },
        Odds::Likely);
    Value* const scope = plus(event.top, kScopeSize);
    store(thread, NEXUS_FIELD(thread, tracer.top), scope);
    fill(scope, state);
    store(scope, NEXUS_FIELD(scope, call), call());
    send_event(event, NEXUS_EVENT_ENTER, state);
    end_event(event);
  }

  void trace_exit(Value* thread) {
    const Writing event = begin_event(thread);
    leave_if(CreateICmpNE(load(event.top, NEXUS_FIELD(scope, call)), call()), event.decline);
    send_event(event, NEXUS_EVENT_EXIT, load(event.top, NEXUS_FIELD(scope, state)));
    store(event.top, NEXUS_FIELD(scope, call), getInt64(0));
    store(thread, NEXUS_FIELD(thread, tracer.top), plus(event.top, -kScopeSize));
    end_event(event);
  }

  llvm::CallInst& fallback_;
  BasicBlock* before_;
  BasicBlock* slow_;
  BasicBlock* after_;
};

}  // namespace

std::vector<FastPath> add_fast_paths(llvm::Function& function) {
  llvm::SmallVector<std::pair<llvm::CallInst*, Report>> wanted;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || !call->getAttributes().hasFnAttr(kWantsFastPath)) continue;
    call->setAttributes(call->getAttributes().removeFnAttribute(call->getContext(), kWantsFastPath));
    // The point may have been inlined into a function of another kind.
    if (const std::optional<Report> report = report_of(*call); report && suits_fast_path(function))
      wanted.emplace_back(call, *report);
  }
  std::vector<FastPath> paths;
  for (const auto& [call, report] : wanted) paths.push_back(FastPathBuilder(*call).build(report));
  return paths;
}

}  // namespace nexus::plugin
