// A flush has one address, while its sum comes from many instructions. This chooses the source locations that stand for them.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include "count/stretches.h"

namespace nexus::plugin {

// A place is in the innermost inlined function that holds all of the work it stands for, at its heaviest line. It is null
// without debug information.
struct Places {
  const llvm::DILocation* rest = nullptr;
  // Set if the part of the sum that comes from this loop belongs to an inlined function, and the rest does not.
  const llvm::Loop* loop = nullptr;
  const llvm::DILocation* in_loop = nullptr;
};

// The places of the sum that `block` flushes.
Places places_of_sum(const llvm::BasicBlock& block, const Stretches& stretches);

}  // namespace nexus::plugin
