#include "ir/runtime_calls.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <nexus/abi.h>

#include "compat.h"
#include "ir/labels.h"
#include "ir/site.h"

namespace nexus::plugin {
namespace {

constexpr const char* kEventNames[] = {"enter", "exit", "throw", "suspend", "resume", "await", "defer"};
constexpr llvm::StringLiteral kThunkSuffix = "_cold";

bool takes_frame(Event event) { return event == Event::Enter || event == Event::Resume; }

std::string runtime_name(Kind kind, Event event) {
  if (kind == Kind::Profile && event == Event::Throw) event = Event::Exit;
  return std::string("nexus_") + name_of(kind) + "_" + kEventNames[static_cast<size_t>(event)];
}

llvm::FunctionType* runtime_type(llvm::LLVMContext& context, Event event) {
  const llvm::SmallVector<llvm::Type*> pointers(takes_frame(event) ? 3 : 2,
                                                llvm::PointerType::getUnqual(context));
  return llvm::FunctionType::get(llvm::Type::getVoidTy(context), pointers, /*isVarArg=*/false);
}

// In a shared library, an ifunc resolver can run before the runtime's address has been filled in. An executable's
// resolvers come after that.
void continue_only_if_linked(llvm::IRBuilder<>& builder, llvm::Function& target) {
  const llvm::Module& module = *target.getParent();
  if (module.getPICLevel() == llvm::PICLevel::NotPIC || module.getPIELevel() != llvm::PIELevel::Default)
    return;
  // The optimizer takes a function's address for nonzero, unless it cannot see through it.
  auto* type = llvm::FunctionType::get(builder.getPtrTy(), {builder.getPtrTy()}, /*isVarArg=*/false);
  llvm::CallInst* address =
      builder.CreateCall(llvm::InlineAsm::get(type, "", "=r,0", /*hasSideEffects=*/false), {&target});
  address->setDoesNotThrow();
  address->setDoesNotAccessMemory();
  address->addFnAttr(llvm::Attribute::WillReturn);
  const llvm::DebugLoc line = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(address), builder.GetInsertPoint(), false,
                                      compat::branch_weights(builder.getContext(), /*is_likely=*/true)));
  builder.SetCurrentDebugLocation(line);
}

bool can_store(const llvm::Type& type) { return type.isSized() && !type.isScalableTy(); }

// A nexus_call, then room for the function's result.
llvm::AllocaInst* allocate_call(llvm::Function& function) {
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::SmallVector<llvm::Type*> fields = {
      llvm::ArrayType::get(builder.getInt64Ty(), sizeof(nexus_call) / sizeof(uint64_t))};
  if (can_store(*function.getReturnType())) fields.push_back(function.getReturnType());
  auto* type = llvm::StructType::get(function.getContext(), fields, /*isPacked=*/true);
  llvm::AllocaInst* call = builder.CreateAlloca(type, nullptr, "nexus.call");
  call->setAlignment(llvm::Align(alignof(nexus_call)));
  return call;
}

// The slot is volatile. A coroutine may be destroyed on a path that the optimizer does not see. And the optimizer
// would make an awake and a dormant copy of a short body, while a label in assembly must exist once.
bool keeps_test_in_slot(const llvm::Function& function) {
  return function.isPresplitCoroutine() ||
         llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
           const auto* assembly =
               llvm::dyn_cast_or_null<llvm::InlineAsm>(call != nullptr ? call->getCalledOperand() : nullptr);
           return assembly != nullptr && !assembly->getAsmString().empty();
         });
}

llvm::Value* test_if_awake(llvm::Instruction& position, llvm::GlobalVariable& site) {
  llvm::IRBuilder<> builder(&position);
  llvm::LoadInst* state = builder.CreateAlignedLoad(builder.getInt32Ty(), &site, llvm::Align(4));
  state->setAtomic(llvm::AtomicOrdering::Monotonic);
  return builder.CreateICmpNE(state, builder.getInt32(NEXUS_SITE_DORMANT), "nexus.awake");
}

llvm::Instruction& branch_if(llvm::Value* awake, llvm::Instruction& position, bool expect_dormant) {
  llvm::MDNode* weights = compat::branch_weights(position.getContext(), !expect_dormant);
  return *llvm::SplitBlockAndInsertIfThen(awake, position.getIterator(), false, weights);
}

}  // namespace

llvm::Function& thunk_for(llvm::Function& target) {
  llvm::Module& module = *target.getParent();
  const std::string name = (target.getName() + kThunkSuffix).str();
  if (llvm::Function* existing = module.getFunction(name)) return *existing;

  llvm::Function* thunk = llvm::Function::createWithDefaultAttr(
      target.getFunctionType(), llvm::GlobalValue::LinkOnceODRLinkage, 0, name, &module);
  thunk->setVisibility(llvm::GlobalValue::HiddenVisibility);
  thunk->setComdat(module.getOrInsertComdat(name));
  thunk->setCallingConv(llvm::CallingConv::PreserveMost);
  thunk->addFnAttr(llvm::Attribute::NoInline);
  thunk->addFnAttr(llvm::Attribute::DisableSanitizerInstrumentation);
  thunk->setDoesNotThrow();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", thunk));
  builder.SetInsertPoint(builder.CreateRetVoid());
  continue_only_if_linked(builder, target);
  builder.CreateCall(&target, llvm::SmallVector<llvm::Value*>(llvm::make_pointer_range(thunk->args())));
  return *thunk;
}

std::optional<Report> report_of(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  llvm::StringRef name = callee != nullptr ? callee->getName() : "";
  const bool is_profile = name.consume_front("nexus_profile_");
  if (!is_profile && !name.consume_front("nexus_trace_")) return std::nullopt;
  name.consume_back(kThunkSuffix);
  const auto* found = llvm::find(kEventNames, name);
  if (found == std::end(kEventNames)) return std::nullopt;
  return Report{is_profile ? Kind::Profile : Kind::Trace,
                static_cast<Event>(found - std::begin(kEventNames))};
}

bool suits_fast_path(const llvm::Function& function) {
  using llvm::Attribute;
  const llvm::Module& module = *function.getParent();
  const llvm::Triple::ArchType machine = compat::triple_of(module).getArch();
  constexpr Attribute::AttrKind kUnsuited[] = {Attribute::OptimizeNone,    Attribute::OptimizeForSize,
                                               Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                                               Attribute::SanitizeMemory,  Attribute::SanitizeThread};
  return (machine == llvm::Triple::x86_64 || machine == llvm::Triple::aarch64) &&
         module.getDataLayout().getPointerSize() == 8 &&
         llvm::none_of(kUnsuited, [&](Attribute::AttrKind kind) { return function.hasFnAttribute(kind); });
}

llvm::DebugLoc opening_location(const llvm::Function& function) {
  llvm::DISubprogram* scope = function.getSubprogram();
  if (scope == nullptr) return {};
  return llvm::DILocation::get(function.getContext(), scope->getScopeLine(), 0, scope);
}

llvm::Instruction& branch_if_awake(llvm::Instruction& position, llvm::GlobalVariable& site,
                                   bool expect_dormant) {
  return branch_if(test_if_awake(position, site), position, expect_dormant);
}

RuntimeCalls::RuntimeCalls(llvm::Function& function, const Point& point, bool expect_dormant)
    : function_(function),
      kind_(point.kind),
      readers_(point.readers),
      expect_dormant_(expect_dormant),
      site_(define_site(function, point)),
      call_(allocate_call(function)) {
  if (!keeps_test_in_slot(function)) return;
  llvm::IRBuilder<> builder(call_);
  llvm::AllocaInst* slot = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "nexus.was_awake");
  slot->setMetadata(kAwakeFlagMetadata, llvm::MDNode::get(function.getContext(), {}));
  awake_ = slot;
}

llvm::Value* RuntimeCalls::was_awake(llvm::Instruction& position, Event event) {
  const bool has_slot = llvm::isa_and_nonnull<llvm::AllocaInst>(awake_);
  llvm::IRBuilder<> builder(&position);
  if (event != Event::Enter)
    return has_slot ? builder.CreateLoad(builder.getInt1Ty(), awake_, /*isVolatile=*/true) : awake_;
  llvm::Value* awake = test_if_awake(position, site_);
  if (!has_slot) return awake_ = awake;
  builder.CreateStore(awake, awake_, /*isVolatile=*/true);
  return awake;
}

llvm::Function& RuntimeCalls::callee_for(Event event, bool is_rare) {
  llvm::Module& module = *function_.getParent();
  llvm::FunctionCallee declared =
      module.getOrInsertFunction(runtime_name(kind_, event), runtime_type(module.getContext(), event));
  auto& callee = *llvm::cast<llvm::Function>(declared.getCallee());
  callee.setDoesNotThrow();
  callee.addFnAttr(llvm::Attribute::NonLazyBind);
  const llvm::Triple target = compat::triple_of(module);
  const bool has_preserve_most = target.getArch() == llvm::Triple::x86_64 || target.isAArch64();
  return is_rare && has_preserve_most ? thunk_for(callee) : callee;
}

void RuntimeCalls::read_before_trace_enter(llvm::Instruction& position) {
  llvm::IRBuilder<> builder(&position);
  builder.SetCurrentDebugLocation(opening_location(function_));
  llvm::FunctionCallee declared = function_.getParent()->getOrInsertFunction(
      "nexus_trace_expect_labels", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy());
  auto& expect = *llvm::cast<llvm::Function>(declared.getCallee());
  expect.setDoesNotThrow();
  expect.addFnAttr(llvm::Attribute::NonLazyBind);
  continue_only_if_linked(builder, expect);
  llvm::Value* const is_wanted = builder.CreateIsNotNull(builder.CreateCall(&expect, {&site_, call_}));
  builder.SetInsertPoint(&branch_if(is_wanted, *builder.GetInsertPoint(), /*expect_dormant=*/false));
  builder.SetCurrentDebugLocation(opening_location(function_));
  call_readers(builder, readers_, *call_);
}

void RuntimeCalls::read_after_profile_enter(llvm::CallInst& enter) {
  llvm::IRBuilder<> builder(&enter);
  llvm::Value* const owner =
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), call_, offsetof(nexus_call, private1));
  // The runtime may not be linked yet.
  builder.CreateStore(builder.getInt64(0), owner);
  llvm::Instruction& next = *enter.getNextNode();
  builder.SetInsertPoint(&next);
  llvm::Value* const is_recorded = builder.CreateIsNotNull(builder.CreateLoad(builder.getInt64Ty(), owner));
  builder.SetInsertPoint(&branch_if(is_recorded, next, /*expect_dormant=*/false));
  builder.SetCurrentDebugLocation(opening_location(function_));
  call_readers(builder, readers_, *call_);
}

void RuntimeCalls::insert_before(llvm::Instruction& position, Event event, llvm::Value* result) {
  llvm::Instruction& if_awake = branch_if(was_awake(position, event), position, expect_dormant_);
  const bool reads_labels = event == Event::Enter && !readers_.empty();
  if (reads_labels && kind_ == Kind::Trace) read_before_trace_enter(if_awake);
  llvm::IRBuilder<> builder(&if_awake);
  const bool has_own_line = event != Event::Enter && position.getDebugLoc();
  builder.SetCurrentDebugLocation(has_own_line ? position.getDebugLoc() : opening_location(function_));

  // Without a use here, the optimizer sinks a pure call that computes the result past the end of the scope.
  if (result != nullptr && can_store(*result->getType())) {
    builder.CreateAlignedStore(result, builder.CreateStructGEP(call_->getAllocatedType(), call_, 1),
                               call_->getAlign());
  }
  const bool starts_coroutine = event == Event::Enter && function_.isPresplitCoroutine();
  llvm::SmallVector<llvm::Value*> arguments = {&site_, call_};
  if (takes_frame(event)) {
    arguments.push_back(
        builder.CreateIntrinsic(llvm::Intrinsic::frameaddress, {builder.getPtrTy()}, {builder.getInt32(0)}));
  }
  const bool gets_fast_path = !expect_dormant_ && (event == Event::Enter || event == Event::Exit) &&
                              suits_fast_path(function_) && !starts_coroutine;
  llvm::Function& callee = callee_for(event, expect_dormant_ || gets_fast_path);
  if (!callee.getName().ends_with(kThunkSuffix)) continue_only_if_linked(builder, callee);
  llvm::CallInst* call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setDoesNotThrow();
  if (gets_fast_path) call->addFnAttr(llvm::Attribute::get(builder.getContext(), kWantsFastPath));
  // Refunds the test as well, so that a traced function is inlined about where it would be untraced.
  call->addFnAttr(llvm::Attribute::get(builder.getContext(), "call-inline-cost", "-15"));
  if (reads_labels && kind_ == Kind::Profile) read_after_profile_enter(*call);
}

}  // namespace nexus::plugin
