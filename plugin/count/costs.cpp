#include "count/costs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <nexus/abi.h>

#include "ir/runtime_calls.h"

namespace nexus::plugin {
namespace {

constexpr llvm::StringLiteral kRuntimePrefixes[] = {
    "nexus_profile_", "nexus_trace_",        "nexus_put_",  "nexus_key_of",
    "nexus_context_", "nexus_after_longjmp", "nexus_work_", "nexus_coroutine_"};

// Whether the value is a site, the state of one call, or a function that only Nexus's code calls.
bool belongs_to_nexus(const llvm::Value& value) {
  const llvm::Value* object = value.getType()->isPointerTy() ? llvm::getUnderlyingObject(&value) : nullptr;
  if (const auto* function = llvm::dyn_cast_or_null<llvm::Function>(object))
    return is_nexus_function(*function) || function->getName() == "__cxa_get_globals";
  if (const auto* global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(object))
    return global->getSection() == NEXUS_SITES_SECTION || global->getName().contains("nexus_site_") ||
           global->getName() == "nexus.coroutine.offset";
  const auto* slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(object);
  return slot != nullptr && slot->hasMetadata(kAwakeFlagMetadata);
}

// The nexus_call on the stack that `instruction` passes to the runtime, or null.
const llvm::AllocaInst* call_state_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const bool passes_site = call != nullptr && call->arg_size() >= 2 &&
                           llvm::isa<llvm::GlobalVariable>(call->getArgOperand(0)) &&
                           belongs_to_nexus(*call->getArgOperand(0));
  return passes_site ? llvm::dyn_cast<llvm::AllocaInst>(call->getArgOperand(1)) : nullptr;
}

bool reads_frame_or_counter(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::frameaddress ||
                             call->getCalledFunction()->getName() == "llvm.x86.rdtsc");
}

}  // namespace

uint64_t units_of(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::PHINode, llvm::ReturnInst, llvm::UnreachableInst>(instruction)) return 0;
  if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return slot->isStaticAlloca() ? 0 : 1;
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (intrinsic == nullptr) return 1;
  if (intrinsic->isAssumeLikeIntrinsic() || intrinsic->getCalledFunction()->getName() == "llvm.fake.use")
    return 0;
  const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(intrinsic);
  const auto* length = copy != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(copy->getLength()) : nullptr;
  return 1 + (length != nullptr ? length->getZExtValue() >> kBytesPerUnitShift : 0);
}

llvm::Value* variable_length_of(const llvm::Instruction& instruction) {
  const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
  return copy != nullptr && !llvm::isa<llvm::ConstantInt>(copy->getLength()) ? copy->getLength() : nullptr;
}

bool is_nexus_function(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  return name.contains("nexus_detail_") || name.contains(".await") ||
         llvm::any_of(kRuntimePrefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

NexusCode::NexusCode(const llvm::Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::any_of(instruction.operand_values(),
                     [](const auto* value) { return belongs_to_nexus(*value); }))
      add_with_users(instruction);
    if (const llvm::AllocaInst* state = call_state_of(instruction)) add_with_users(*state);
  }
  if (values_.empty()) return;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (reads_frame_or_counter(instruction)) values_.insert(&instruction);
    if (holds(instruction)) add_arguments(instruction);
  }
  for (const llvm::BasicBlock& block : function) add_branches_around(block);
}

// If all of a block is Nexus's, so is its last jump, and a branch that only skips the block.
void NexusCode::add_branches_around(const llvm::BasicBlock& block) {
  const auto body = llvm::make_range(block.begin(), block.back().getIterator());
  const auto is_own = [&](const llvm::Instruction& each) { return holds(each) && units_of(each) != 0; };
  const auto is_free = [&](const llvm::Instruction& each) { return holds(each) || units_of(each) == 0; };
  const llvm::BasicBlock* next = block.getSingleSuccessor();
  if (next == nullptr || llvm::none_of(body, is_own) || !llvm::all_of(body, is_free)) return;
  values_.insert(&block.back());
  const llvm::BasicBlock* before = block.getSinglePredecessor();
  if (before == nullptr || !llvm::isa<llvm::BranchInst>(before->back()) ||
      !llvm::is_contained(llvm::successors(before), next))
    return;
  values_.insert(&before->back());
  add_arguments(before->back());
}

void NexusCode::add_with_users(const llvm::Instruction& first) {
  llvm::SmallVector<const llvm::Value*> left = {&first};
  while (!left.empty()) {
    const llvm::Value* value = left.pop_back_val();
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(value);
    const auto is_programs = [&](const llvm::Value* each) {
      return !holds(*each) && !llvm::isa<llvm::Constant>(each);
    };
    if (phi != nullptr && llvm::any_of(phi->incoming_values(), is_programs)) continue;
    if (values_.insert(value).second) llvm::append_range(left, value->users());
  }
}

// Adds what is computed only for `user`, such as the value of a label. The result that a scope stores is the program's.
void NexusCode::add_arguments(const llvm::Instruction& user) {
  if (llvm::isa<llvm::StoreInst, llvm::PHINode>(user)) return;
  for (const llvm::Value* operand : user.operand_values()) {
    const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
    if (source == nullptr || llvm::isa<llvm::CallBase>(source) ||
        !llvm::all_of(source->users(), [&](const llvm::User* each) { return holds(*each); }))
      continue;
    if (values_.insert(source).second) add_arguments(*source);
  }
}

}  // namespace nexus::plugin
