#pragma once

#include <llvm/IR/Function.h>

#include <string>

namespace nexus::plugin {

// What is wrong with an instrumented function, or nothing: LLVM's verifier must accept it, and every path
// must enter and leave the scope of each site exactly once.
std::string find_fault(const llvm::Function& function, llvm::ArrayRef<const llvm::GlobalVariable*> sites);

}  // namespace nexus::plugin
