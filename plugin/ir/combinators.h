// Tells by their names whether functions wait for the first of several coroutines, or for all.
#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

#include "ir/suspensions.h"

namespace nexus::plugin {

// NEXUS_AWAITS_FIRST, NEXUS_AWAITS_ALL or 0. The coroutine's own name tells, or else the calls in the operand, if they agree.
uint64_t what_is_awaited(const llvm::Function& coroutine, const Suspension& await);

}  // namespace nexus::plugin
