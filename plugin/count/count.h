// The counting pass. A function sums up its work in a register, and flushes the sum to its thread's counters.
#pragma once

#include <llvm/IR/Module.h>

namespace nexus::plugin {

bool can_count_for(const llvm::Module& module);

// Makes each function count its work, unless it does so already.
void count_work(llvm::Module& module);

}  // namespace nexus::plugin
