#include "count/counters.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <nexus/abi.h>

#include "compat.h"
#include "ir/runtime_calls.h"

namespace nexus::plugin {
namespace {

constexpr llvm::StringLiteral kOffsetName = "nexus.work.offset";
constexpr llvm::StringLiteral kCountedAttribute = "nexus-counted";
// The runtime's own constructor has 101, and must have run.
constexpr int kConstructorPriority = 102;

void share_in_module(llvm::GlobalObject& global) {
  global.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  global.setVisibility(llvm::GlobalValue::HiddenVisibility);
  global.setComdat(global.getParent()->getOrInsertComdat(global.getName()));
}

llvm::Function& declare_runtime(llvm::Module& module, llvm::StringRef name, llvm::Type* result) {
  auto& function = *llvm::cast<llvm::Function>(module.getOrInsertFunction(name, result).getCallee());
  function.setDoesNotThrow();
  function.addFnAttr(llvm::Attribute::NonLazyBind);
  return function;
}

// The offset is 0 until the constructor has run. An ifunc resolver comes earlier, when a thread may have no storage.
llvm::GlobalVariable& define_offset(llvm::Module& module) {
  if (llvm::GlobalVariable* known = module.getNamedGlobal(kOffsetName)) return *known;
  llvm::IRBuilder<> builder(module.getContext());
  auto* offset =
      new llvm::GlobalVariable(module, builder.getInt64Ty(), /*isConstant=*/false,
                               llvm::GlobalValue::InternalLinkage, builder.getInt64(0), kOffsetName);
  share_in_module(*offset);
  llvm::GlobalValue::SanitizerMetadata unchecked;
  unchecked.NoAddress = unchecked.NoHWAddress = true;
  offset->setSanitizerMetadata(unchecked);

  llvm::Function* constructor = llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false), llvm::GlobalValue::InternalLinkage, 0,
      "nexus_work_start", &module);
  share_in_module(*constructor);
  constructor->addFnAttr(llvm::Attribute::DisableSanitizerInstrumentation);
  constructor->setDoesNotThrow();
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
  builder.CreateStore(builder.CreateCall(&declare_runtime(module, "nexus_work_offset", builder.getInt64Ty())),
                      offset);
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(module, constructor, kConstructorPriority, constructor);
  return *offset;
}

template <class Made>
Made* unsanitized(Made* instruction) {
  instruction->setMetadata(llvm::LLVMContext::MD_nosanitize,
                           llvm::MDNode::get(instruction->getContext(), {}));
  return instruction;
}

// This is assembly so that no compiler remembers the thread across a call, which a fiber may end on another.
llvm::CallInst* call_assembly(llvm::IRBuilder<>& builder, llvm::Type* result, const std::string& text,
                              const char* constraints, llvm::Value* offset, llvm::Value* units) {
  auto* type = llvm::FunctionType::get(result, {offset->getType(), units->getType()}, /*isVarArg=*/false);
  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(type, text, constraints, /*hasSideEffects=*/true), {offset, units});
  call->setDoesNotThrow();
  call->setOnlyAccessesInaccessibleMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return unsanitized(call);
}

}  // namespace

Counters::Counters(llvm::Module& module)
    : offset_(define_offset(module)),
      sample_(thunk_for(
          declare_runtime(module, "nexus_work_sample", llvm::Type::getVoidTy(module.getContext())))) {}

llvm::Instruction& Counters::subtract(llvm::IRBuilder<>& builder, llvm::Value& units,
                                      llvm::StringRef function) const {
  const std::string place =
      std::to_string(llvm::xxh3_64bits(function) % NEXUS_WORK_COUNTERS * sizeof(int64_t));
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* offset = unsanitized(builder.CreateLoad(word, &offset_));
  llvm::Value* has_run_out = nullptr;
  if (compat::triple_of(*offset_.getParent()).getArch() == llvm::Triple::x86_64) {
    has_run_out = builder.CreateIsNotNull(call_assembly(
        builder, builder.getInt8Ty(), "testq $1, $1\n\tjz 1f\n\tsubq $2, %fs:" + place + "($1)\n1:",
        "={@ccs},r,er,~{dirflag},~{fpsr},~{flags}", offset, &units));
  } else {
    const std::string counter = "$0, [$1, " + place + "]\n";
    llvm::Value* left = call_assembly(builder, llvm::StructType::get(word, word),
                                      "cbz $0, 1f\n\tmrs $1, tpidr_el0\n\tadd $1, $1, $0\n\tldr " + counter +
                                          "\tsub $0, $0, $3\n\tstr " + counter + "1:",
                                      "=&r,=&r,0,r", offset, &units);
    has_run_out = builder.CreateIsNeg(builder.CreateExtractValue(left, 0));
  }
  return *unsanitized(llvm::cast<llvm::Instruction>(has_run_out));
}

llvm::Instruction& Counters::branch_on(llvm::Instruction& has_run_out) {
  return *llvm::SplitBlockAndInsertIfThen(
      &has_run_out, std::next(has_run_out.getIterator()), false,
      compat::branch_weights(has_run_out.getContext(), /*is_likely=*/false));
}

void Counters::sample_if(llvm::Instruction& has_run_out) const {
  llvm::IRBuilder<> builder(&branch_on(has_run_out));
  builder.SetCurrentDebugLocation(has_run_out.getDebugLoc());
  llvm::CallInst* call = builder.CreateCall(&sample_);
  call->setCallingConv(sample_.getCallingConv());
  // Its return address tells whose work it was.
  call->addFnAttr(llvm::Attribute::NoMerge);
  call->addFnAttr(llvm::Attribute::Cold);
}

void list_as_counted(llvm::Function& function) {
  function.addFnAttr(kCountedAttribute);
  llvm::LLVMContext& context = function.getContext();
  llvm::SmallVector<llvm::Metadata*> sections;
  if (const llvm::MDNode* others = function.getMetadata(llvm::LLVMContext::MD_pcsections))
    llvm::append_range(sections, others->operands());
  sections.push_back(llvm::MDString::get(context, NEXUS_COUNTED_SECTION));
  // The code generator writes an entry's address in 8 bytes with these code models.
  const auto model = function.getParent()->getCodeModel();
  if (model == llvm::CodeModel::Medium || model == llvm::CodeModel::Large)
    sections.back() = llvm::MDString::get(context, NEXUS_COUNTED_FAR_SECTION);
  function.setMetadata(llvm::LLVMContext::MD_pcsections, llvm::MDNode::get(context, sections));
}

bool is_listed_as_counted(const llvm::Function& function) {
  return function.hasFnAttribute(kCountedAttribute);
}

}  // namespace nexus::plugin
