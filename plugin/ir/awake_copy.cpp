#include "ir/awake_copy.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "ir/runtime_calls.h"
#include "ir/scopes.h"
#include "ir/site.h"

namespace nexus::plugin {
namespace {

// Labels in assembly, and labels whose address is taken, must exist once.
bool must_stay_unique(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return instruction.getParent()->hasAddressTaken() ||
         (call != nullptr && (call->isInlineAsm() || call->cannotDuplicate()));
}

}  // namespace

llvm::Function* make_awake_copy(llvm::Function& function) {
  const bool has_usual_convention = function.getCallingConv() == llvm::CallingConv::C ||
                                    function.getCallingConv() == llvm::CallingConv::Fast;
  if (!has_usual_convention || function.isVarArg() ||
      function.getAttributes().hasAttrSomewhere(llvm::Attribute::ByVal) ||
      llvm::any_of(llvm::instructions(function), must_stay_unique)) {
    return nullptr;
  }
  llvm::ValueToValueMapTy copies;
  llvm::Function* copy = llvm::CloneFunction(&function, copies);
  copy->setName(linker_name(function) + ".traced");
  link_like(*copy, function);
  copy->addFnAttr(llvm::Attribute::NoInline);
  copy->removeFnAttr(llvm::Attribute::AlwaysInline);
  copy->setSectionPrefix("unlikely");
  return copy;
}

void jump_to_copy_if_awake(llvm::Function& function, llvm::Function& copy, llvm::GlobalVariable& site) {
  llvm::Instruction& branch = branch_if_awake(start_of_body(function), site, /*expect_dormant=*/true);
  llvm::IRBuilder<> builder(&branch);
  builder.SetCurrentDebugLocation(opening_location(function));
  llvm::CallInst* jump =
      builder.CreateCall(&copy, llvm::SmallVector<llvm::Value*>(llvm::make_pointer_range(function.args())));
  jump->setCallingConv(copy.getCallingConv());
  jump->setAttributes(copy.getAttributes().removeFnAttributes(copy.getContext()));
  jump->setTailCallKind(llvm::CallInst::TCK_MustTail);
  builder.CreateRet(jump->getType()->isVoidTy() ? nullptr : jump);
  branch.eraseFromParent();
}

}  // namespace nexus::plugin
