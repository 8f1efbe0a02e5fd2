#pragma once

#include <llvm/IR/Module.h>

#include <span>
#include <string>

#include "ir/instrument.h"

namespace nexus::plugin {

// Instruments copies of `module`, taking the targets in shuffled orders. If the results differ it prints the old
// and the new IR, and returns the name of what differs; otherwise nothing.
std::string find_order_dependence(const llvm::Module& module, std::span<const Target> targets);

}  // namespace nexus::plugin
