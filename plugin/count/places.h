// A flush has one address, while its sum comes from many instructions. This chooses the source location that stands for them.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include "count/stretches.h"

namespace nexus::plugin {

// The innermost inlined function that most of the sum at `block` is expected to come from, at its heaviest line. Null
// without debug information.
const llvm::DILocation* place_of_sum(const llvm::BasicBlock& block, const Stretches& stretches);

}  // namespace nexus::plugin
