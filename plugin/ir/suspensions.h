// Reads the suspension points of a coroutine that is not yet split.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>

#include <vector>

#include "ir/runtime_calls.h"

namespace nexus::plugin {

using OrderedBlocks = llvm::SmallSetVector<llvm::BasicBlock*, 8>;

// Marks the slots of a coroutine's named variables, as opposed to its temporaries.
inline constexpr llvm::StringLiteral kVariableMetadata = "nexus.variable";

struct Suspension {
  llvm::Instruction* save;  // after this, another thread may resume or free the frame
  llvm::CallBase* suspend;
  Event event;  // Defer, Await, Suspend, or Exit for the final one
  // These two are null if the awaiter's method is static, or virtual.
  llvm::CallBase* await_suspend = nullptr;  // from Clang 19 on, it lies in a wrapper function
  llvm::Value* awaiter = nullptr;
  std::vector<llvm::CallBase*> operand{};  // the calls that make the awaiter, and its temporaries

  // Whether the awaiter's await_suspend is that of this class, such as suspend_always.
  [[nodiscard]] bool uses(llvm::StringRef awaiter_class) const;
  // The blocks from `save` to `suspend`.
  [[nodiscard]] OrderedBlocks blocks() const;
};

// In the order of the source.
std::vector<Suspension> find_suspensions(llvm::Function& coroutine);

llvm::SmallVector<llvm::CallBase*> calls_of(llvm::Function& function, llvm::Intrinsic::ID intrinsic);
// The second argument of llvm.coro.suspend says "final", and that of llvm.coro.end "unwinding".
bool flag_of(const llvm::CallBase& intrinsic);

}  // namespace nexus::plugin
