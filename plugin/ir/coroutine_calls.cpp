#include "ir/coroutine_calls.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <nexus/abi.h>

#include "compat.h"
#include "ir/combinators.h"
#include "ir/labels.h"
#include "ir/scopes.h"
#include "ir/site.h"
#include "ir/steps.h"
#include "ir/suspensions.h"

namespace nexus::plugin {
namespace {

constexpr llvm::StringLiteral kHasCoroutineCalls = "nexus-coroutine";

// A function that never runs, and whose address stands for a line of the coroutine. An address in the coroutine itself would
// have the name of whatever function it has been inlined into.
llvm::Function& define_place(llvm::Function& coroutine, const llvm::DebugLoc& location) {
  llvm::Module& module = *coroutine.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function& place = *llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(builder.getInt64Ty(), false), llvm::GlobalValue::InternalLinkage, 0,
      linker_name(coroutine) + ".await", &module);
  place.setDoesNotThrow();
  place.addFnAttr(llvm::Attribute::OptimizeForSize);
  place.addFnAttr(llvm::Attribute::DisableSanitizerInstrumentation);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &place));
  const unsigned line = location ? location.getLine() : 0;
  if (const llvm::DISubprogram* own = coroutine.getSubprogram()) {
    llvm::DIBuilder debug(module, /*AllowUnresolved=*/false, own->getUnit());
    llvm::DISubprogram* const scope = debug.createFunction(
        own->getFile(), own->getName(), own->getLinkageName(), own->getFile(), own->getLine(),
        debug.createSubroutineType(debug.getOrCreateTypeArray({})), line, llvm::DINode::FlagArtificial,
        llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagLocalToUnit);
    debug.finalizeSubprogram(scope);
    place.setSubprogram(scope);
    builder.SetCurrentDebugLocation(llvm::DILocation::get(module.getContext(), line, 0, scope));
  }
  // No linker may fold it with another.
  builder.CreateRet(
      builder.getInt64(llvm::xxh3_64bits((linker_name(coroutine) + ":" + llvm::Twine(line)).str())));
  return place;
}

// Holds the result of nexus_coroutine_offset, once for all files of a program or library.
llvm::GlobalVariable& offset_variable(llvm::Module& module) {
  constexpr llvm::StringLiteral kName = "nexus.coroutine.offset";
  if (llvm::GlobalVariable* known = module.getNamedGlobal(kName)) return *known;
  llvm::Constant* const zero = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), 0);
  auto* variable = new llvm::GlobalVariable(module, zero->getType(), /*isConstant=*/false,
                                            llvm::GlobalValue::LinkOnceODRLinkage, zero, kName);
  variable->setVisibility(llvm::GlobalValue::HiddenVisibility);
  variable->setComdat(module.getOrInsertComdat(kName));
  variable->setAlignment(llvm::Align(8));
  return *variable;
}

// Inserts code at one place, and steps into the branches that it opens.
class GuardedCode : public Steps {
 public:
  GuardedCode(llvm::Instruction& position, llvm::DebugLoc location)
      : Steps(&position), module_(*position.getModule()), location_(std::move(location)) {
    SetCurrentDebugLocation(location_);
  }

  void only_if(llvm::Value* condition, bool is_likely = false) {
    SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, GetInsertPoint(), false,
                                                   compat::branch_weights(getContext(), is_likely)));
    SetCurrentDebugLocation(location_);
  }

  // An atomic load is never carried across a suspension, and so never kept in a frame that may be gone.
  llvm::Value* load_relaxed(llvm::Type* type, llvm::Value* pointer) {
    llvm::LoadInst* const load =
        CreateAlignedLoad(type, pointer, llvm::Align(type->getIntegerBitWidth() / 8));
    load->setAtomic(llvm::AtomicOrdering::Monotonic);
    load->setMetadata(llvm::LLVMContext::MD_nosanitize, llvm::MDNode::get(getContext(), {}));
    return load;
  }
  llvm::Value* offset() { return load_relaxed(getInt64Ty(), &offset_variable(module_)); }

  // Goes on only if the thread's word or `other` is not 0.
  void only_if_followed(llvm::function_ref<llvm::Value*()> other = nullptr) {
    llvm::Value* const distance = offset();
    only_if(CreateIsNotNull(distance), /*is_likely=*/true);
    llvm::Value* const word = thread_local_word(distance);
    only_if(CreateIsNotNull(other ? CreateOr(word, other()) : word));
  }

  llvm::Function& declare(llvm::StringRef event, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments = {}) {
    const std::string name = ("nexus_coroutine_" + event).str();
    if (llvm::Function* known = module_.getFunction(name)) return *known;
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
    llvm::Function& function = *llvm::Function::Create(llvm::FunctionType::get(result, types, false),
                                                       llvm::GlobalValue::ExternalWeakLinkage, name, module_);
    function.setDoesNotThrow();
    function.addFnAttr(llvm::Attribute::NonLazyBind);
    return function;
  }

  llvm::CallInst& call(llvm::StringRef event, llvm::ArrayRef<llvm::Value*> arguments,
                       llvm::Type* result = nullptr) {
    llvm::CallInst& call =
        *CreateCall(&declare(event, result != nullptr ? result : getVoidTy(), arguments), arguments);
    call.setDoesNotThrow();
    // Refunds the tests as well. A frame is elided only if its coroutine is inlined.
    call.addFnAttr(llvm::Attribute::get(getContext(), "call-inline-cost", "-40"));
    return call;
  }

 private:
  llvm::Module& module_;
  llvm::DebugLoc location_;
};

class CoroutineCalls {
 public:
  CoroutineCalls(llvm::Function& coroutine, const Point* profile, const std::vector<Suspension>& suspensions)
      : coroutine_(coroutine),
        profile_(profile),
        suspensions_(suspensions),
        handle_(*calls_of(coroutine, llvm::Intrinsic::coro_begin).front()),
        opening_(define_place(coroutine, opening_location(coroutine))) {
    llvm::IRBuilder<> builder(&coroutine.getEntryBlock(), coroutine.getEntryBlock().begin());
    state_ = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt64Ty(), sizeof(nexus_coroutine) / 8),
                                  nullptr, "nexus.coroutine");
  }

  void insert(llvm::Instruction& position, const CoroutineEvent& event) {
    const bool has_own_line = event.event != Event::Enter && position.getDebugLoc();
    GuardedCode code(position, has_own_line ? position.getDebugLoc() : opening_location(coroutine_));
    if (event.event == Event::Enter) return enter(code);
    if (event.event == Event::Resume) return resume(code, event);
    code.only_if(code.CreateIsNotNull(record(code)));
    if (event.event == Event::Await) return await(code, *event.suspension);
    code.call(event.event == Event::Defer     ? "defer"
              : event.event == Event::Suspend ? "suspend"
                                              : "exit",
              {state_});
  }

  // Tells the runtime which coroutines the operand creates, and when await_suspend is over.
  void surround(const Suspension& await) {
    for (llvm::CallBase* call : await.operand) {
      set_operand(*call, number_of(await));
      for (llvm::Instruction* next : instructions_after(*call)) set_operand(*next, 0);
    }
    if (!has_awaiter(await)) return;
    // A wrapper has no landing pad, so an exception is met in the coroutine.
    llvm::SmallVector<llvm::Instruction*> ends = {instructions_after(*await.await_suspend).front()};
    for (llvm::BasicBlock* block : await.blocks()) {
      if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block->getTerminator()))
        ends.push_back(&llvm::SplitBlockPredecessors(invoke->getUnwindDest(), {block}, ".nexus")->back());
    }
    for (llvm::Instruction* end : ends) {
      GuardedCode code(*end, opening_location(*end->getFunction()));
      code.only_if_followed();
      code.call("suspended", {});
    }
  }

 private:
  static llvm::SmallVector<llvm::Instruction*, 2> instructions_after(llvm::CallBase& call) {
    auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
    if (invoke == nullptr) return {call.getNextNode()};
    return {&*invoke->getNormalDest()->getFirstInsertionPt(),
            &*invoke->getUnwindDest()->getFirstInsertionPt()};
  }
  static bool has_awaiter(const Suspension& await) {
    return await.awaiter != nullptr && !await.uses("suspend_always");
  }

  [[nodiscard]] uint64_t number_of(const Suspension& await) const { return &await - suspensions_.data(); }

  void set_operand(llvm::Instruction& position, uint64_t number) {
    llvm::IRBuilder<> builder(&position);
    builder.CreateStore(
        builder.getInt64(number),
        builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), state_, offsetof(nexus_coroutine, operand)));
  }

  // Volatile, since a coroutine may be destroyed on a path that the optimizer does not see.
  llvm::Value* record(GuardedCode& code) {
    return code.CreateLoad(code.getInt64Ty(), state_, /*isVolatile=*/true);
  }

  llvm::SmallVector<llvm::Value*> arguments_to_run(GuardedCode& code, uint64_t traits) {
    llvm::Value* const size = code.CreateIntrinsic(llvm::Intrinsic::coro_size, {code.getInt64Ty()}, {});
    return {state_,
            code.CreateIntrinsic(llvm::Intrinsic::frameaddress, {code.getPtrTy()}, {code.getInt32(0)}),
            &handle_, code.CreateOr(code.CreateShl(size, NEXUS_COROUTINE_SIZE_SHIFT), traits), &opening_};
  }

  void find_runtime(llvm::Instruction& position) {
    GuardedCode code(position, opening_location(coroutine_));
    llvm::Function& function = code.declare("offset", code.getInt64Ty());
    if (profile_ != nullptr) function.setLinkage(llvm::GlobalValue::ExternalLinkage);
    code.only_if(code.CreateIsNull(code.offset()));
    code.only_if(code.CreateIsNotNull(&function));
    llvm::Value* const offset = &code.call("offset", {}, code.getInt64Ty());
    code.CreateAlignedStore(offset, &offset_variable(*coroutine_.getParent()), llvm::Align(8))
        ->setAtomic(llvm::AtomicOrdering::Monotonic);
  }

  void enter(GuardedCode& code) {
    llvm::Instruction& position = *code.GetInsertPoint();
    code.CreateStore(code.getInt64(0), state_, /*isVolatile=*/true);
    set_operand(position, 0);
    find_runtime(position);
    code.SetInsertPoint(&position);
    llvm::Constant* site = llvm::ConstantPointerNull::get(code.getPtrTy());
    if (profile_ != nullptr) {
      site = &define_site(coroutine_, *profile_);
      code.only_if_followed(
          [&] { return code.CreateZExt(code.load_relaxed(code.getInt32Ty(), site), code.getInt64Ty()); });
    } else {
      code.only_if_followed();
    }
    const bool frees_itself =
        suspensions_.back().event == Event::Exit && suspensions_.back().uses("suspend_never");
    llvm::SmallVector<llvm::Value*> arguments =
        arguments_to_run(code, frees_itself ? NEXUS_COROUTINE_DETACHED : 0);
    arguments.push_back(site);
    llvm::CallInst& call = code.call("enter", arguments, code.getInt32Ty());
    if (profile_ == nullptr) return;
    call.getCalledFunction()->setLinkage(llvm::GlobalValue::ExternalLinkage);
    if (profile_->readers.empty()) return;
    code.only_if(code.CreateIsNotNull(&call), /*is_likely=*/true);
    call_readers(code, profile_->readers, *state_);
  }

  void resume(GuardedCode& code, const CoroutineEvent& event) {
    const Event from = event.suspension->event;
    const bool is_generator =
        llvm::is_contained(llvm::map_range(suspensions_, std::mem_fn(&Suspension::event)), Event::Suspend);
    code.only_if_followed([&] { return record(code); });
    code.call("resume",
              arguments_to_run(code, (from == Event::Defer ? NEXUS_COROUTINE_STARTS : 0) |
                                         (from != Event::Await && is_generator ? NEXUS_COROUTINE_YIELDS : 0) |
                                         (event.is_destroyed ? NEXUS_COROUTINE_DESTROYED : 0)));
  }

  void await(GuardedCode& code, const Suspension& await) {
    const bool is_known = has_awaiter(await);
    code.call("await", {state_, &define_place(coroutine_, code.getCurrentDebugLocation()),
                        code.getInt64(number_of(await) | what_is_awaited(coroutine_, await)),
                        is_known ? await.awaiter : llvm::ConstantPointerNull::get(code.getPtrTy()),
                        code.getInt64(is_known ? await.await_suspend->getParamDereferenceableBytes(0) : 0)});
  }

  llvm::Function& coroutine_;
  const Point* profile_;
  const std::vector<Suspension>& suspensions_;
  llvm::CallBase& handle_;
  llvm::Function& opening_;
  llvm::AllocaInst* state_;
};

// Such a coroutine runs only on the stack of the code that asks it for a value, and the optimizer may dissolve it there.
bool is_plain_generator(const std::vector<Suspension>& suspensions) {
  const auto yields = [](const Suspension& each) { return each.event == Event::Suspend; };
  return llvm::any_of(suspensions, yields) && llvm::all_of(suspensions, [&](const Suspension& each) {
           return each.event != Event::Await && (!yields(each) || each.uses("suspend_always"));
         });
}

bool has_runtime(const llvm::Module& module) {
  const llvm::Triple::ArchType machine = compat::triple_of(module).getArch();
  return (machine == llvm::Triple::x86_64 || machine == llvm::Triple::aarch64) &&
         compat::triple_of(module).isOSLinux() && module.getDataLayout().getPointerSize() == 8;
}

}  // namespace

bool add_coroutine_calls(llvm::Function& coroutine, const Point* profile) {
  if (coroutine.hasFnAttribute(kHasCoroutineCalls) || !has_runtime(*coroutine.getParent())) return false;
  const std::vector<Suspension> suspensions = find_suspensions(coroutine);
  if (suspensions.empty() || (profile == nullptr && is_plain_generator(suspensions))) return false;
  coroutine.addFnAttr(kHasCoroutineCalls);
  CoroutineCalls calls(coroutine, profile, suspensions);
  for (const Suspension& suspension : suspensions) {
    if (suspension.event == Event::Await) calls.surround(suspension);
  }
  add_coroutine_scope(
      coroutine, suspensions,
      [&](llvm::Instruction& position, const CoroutineEvent& event) { calls.insert(position, event); },
      /*needs_flag=*/false);
  return true;
}

}  // namespace nexus::plugin
