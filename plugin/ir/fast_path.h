// Puts the common path of enter and exit, as <nexus/inline.h> has it, in front of the calls into the runtime.
//
// That is done after the optimizer, which so inlines and moves code as it would around a call.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "ir/runtime_calls.h"

namespace nexus::plugin {

// Every path from `first` ends at `after`.
struct FastPath {
  Report report;
  llvm::BasicBlock* first;
  llvm::BasicBlock* after;
};

std::vector<FastPath> add_fast_paths(llvm::Function& function);

}  // namespace nexus::plugin
