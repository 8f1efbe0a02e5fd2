#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

#include "point.h"

namespace nexus::plugin {

llvm::StringRef linker_name(const llvm::Function& function);

// Makes `companion` private to the file, or, if every file may hold `function`, one per program or library.
void link_like(llvm::GlobalObject& companion, const llvm::Function& function);

// Defines the nexus_site of `point` in the module of `function`.
llvm::GlobalVariable& define_site(llvm::Function& function, const Point& point);

}  // namespace nexus::plugin
