#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "point.h"

namespace nexus::plugin {

struct Target {
  llvm::Function* function = nullptr;
  std::vector<Point> points;  // the outermost first; never empty
  bool is_cxx = true;
  bool is_optimized = false;  // then it has one point
};

struct Scopes {
  llvm::Function* function = nullptr;  // the target, or a copy of it
  std::vector<const llvm::GlobalVariable*> sites;
};

Scopes instrument(const Target& target);

}  // namespace nexus::plugin
