#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

#include "point.h"

namespace nexus::plugin {

// Defines the nexus_site of `point` in the module of `function`.
llvm::GlobalVariable& define_site(llvm::Function& function, const Point& point);

}  // namespace nexus::plugin
