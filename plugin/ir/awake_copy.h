// A trace point that is added after the optimizer can leave the function as it is, but for one test that jumps to
// an instrumented copy. Dormant, the function keeps its tail calls, its early exits and its small frame.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

namespace nexus::plugin {

// Null if `function` cannot be copied or cannot pass its arguments on.
llvm::Function* make_awake_copy(llvm::Function& function);

void jump_to_copy_if_awake(llvm::Function& function, llvm::Function& copy, llvm::GlobalVariable& site);

}  // namespace nexus::plugin
