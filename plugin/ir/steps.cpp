#include "ir/steps.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compat.h"

namespace nexus::plugin {
namespace {

constexpr llvm::StringLiteral kFieldMetadata = "nexus.field";

}  // namespace

llvm::StringRef field_written_by(const llvm::StoreInst& store) {
  const llvm::MDNode* node = store.getMetadata(kFieldMetadata);
  return node != nullptr ? llvm::cast<llvm::MDString>(node->getOperand(0))->getString() : "";
}

llvm::Value* Steps::pointer_to(llvm::Value* base, Field field) {
  // A global or a local is addressed best as itself.
  const auto* cast = llvm::dyn_cast<llvm::PtrToIntOperator>(base);
  return CreateConstGEP1_64(
      getInt8Ty(), cast != nullptr ? cast->getOperand(0) : CreateIntToPtr(base, getPtrTy()), field.offset);
}

llvm::Value* Steps::load(llvm::Value* base, Field field, llvm::AtomicOrdering order) {
  llvm::LoadInst* value = CreateAlignedLoad(getIntNTy(field.size * 8), pointer_to(base, field),
                                            llvm::Align(field.size), /*isVolatile=*/true);
  value->setAtomic(order);
  return CreateZExt(value, getInt64Ty());
}

void Steps::store(llvm::Value* base, Field field, llvm::Value* value, llvm::AtomicOrdering order) {
  llvm::Value* narrow = CreateTrunc(value, getIntNTy(field.size * 8));
  llvm::StoreInst* store =
      CreateAlignedStore(narrow, pointer_to(base, field), llvm::Align(field.size), /*isVolatile=*/true);
  store->setAtomic(order);
  store->setMetadata(kFieldMetadata, llvm::MDNode::get(Context, llvm::MDString::get(Context, field.name)));
}

llvm::Value* Steps::element(llvm::Value* array, llvm::Value* index, size_t size) {
  return CreateAdd(array, CreateMul(index, getInt64(size)));
}

llvm::BasicBlock* Steps::new_block() {
  return llvm::BasicBlock::Create(Context, "", BB->getParent(), BB->getNextNode());
}

void Steps::leave_if(llvm::Value* condition, llvm::BasicBlock* target) {
  llvm::BasicBlock* next = new_block();
  CreateCondBr(condition, target, next, compat::branch_weights(Context, false));
  SetInsertPoint(next);
}

llvm::Value* Steps::run_if(llvm::Value* condition, llvm::Value* otherwise,
                           llvm::function_ref<llvm::Value*()> body, Odds odds) {
  llvm::BasicBlock* const before = BB;
  llvm::BasicBlock* const after = new_block();
  llvm::BasicBlock* const inside = new_block();
  CreateCondBr(condition, inside, after,
               llvm::MDBuilder(Context).createBranchWeights(odds == Odds::Likely ? 64 : 1, 8));
  SetInsertPoint(inside);
  llvm::Value* const result = body();
  llvm::BasicBlock* const last = BB;
  CreateBr(after);
  SetInsertPoint(after);
  if (result == nullptr) return nullptr;
  llvm::PHINode* either = CreatePHI(getInt64Ty(), 2);
  either->addIncoming(otherwise, before);
  either->addIncoming(result, last);
  return either;
}

llvm::BasicBlock* Steps::detour(llvm::BasicBlock* target, llvm::function_ref<void()> body) {
  const InsertPointGuard guard(*this);
  llvm::BasicBlock* const block = new_block();
  SetInsertPoint(block);
  body();
  CreateBr(target);
  return block;
}

bool Steps::is_x86_64() const {
  return compat::triple_of(*BB->getModule()).getArch() == llvm::Triple::x86_64;
}

llvm::Value* Steps::aarch64_assembly(const char* text, const char* constraints,
                                     llvm::ArrayRef<llvm::Value*> inputs) {
  const llvm::SmallVector<llvm::Type*> types(inputs.size(), getInt64Ty());
  auto* type = llvm::FunctionType::get(getInt64Ty(), types, /*isVarArg=*/false);
  llvm::CallInst* call =
      CreateCall(llvm::InlineAsm::get(type, text, constraints, /*hasSideEffects=*/true), inputs);
  call->setDoesNotThrow();
  return call;
}

// No compiler may remember the thread across a call, which a fiber may end on another.
llvm::Value* Steps::thread_local_word(llvm::Value* offset) {
  if (!is_x86_64()) return aarch64_assembly("mrs $0, tpidr_el0\n\tldr $0, [$0, $1]", "=&r,r", offset);
  constexpr unsigned kSegmentFs = 257;
  return CreateAlignedLoad(getInt64Ty(), CreateIntToPtr(offset, getPtrTy(kSegmentFs)), llvm::Align(8),
                           /*isVolatile=*/true);
}

llvm::Value* Steps::counter() {
  if (!is_x86_64()) return aarch64_assembly("mrs $0, cntvct_el0", "=r", {});
  return CreateIntrinsic(llvm::Intrinsic::readcyclecounter, llvm::ArrayRef<llvm::Type*>(),
                         llvm::ArrayRef<llvm::Value*>());
}

llvm::Value* Steps::frame() {
  return number(CreateIntrinsic(llvm::Intrinsic::frameaddress, {getPtrTy()}, {getInt32(0)}));
}

}  // namespace nexus::plugin
