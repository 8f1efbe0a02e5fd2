#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "point.h"

namespace nexus::plugin {

struct Target {
  llvm::Function* function = nullptr;
  std::vector<Point> points;  // the outermost first; never empty
  bool is_cxx = true;
};

// Returns the sites of the new scopes.
std::vector<const llvm::GlobalVariable*> instrument(const Target& target);

}  // namespace nexus::plugin
