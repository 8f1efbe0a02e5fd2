// Everything that differs between the supported versions of Clang.
#pragma once

#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <clang/Basic/Version.inc>

namespace nexus::plugin::compat {

inline llvm::Triple triple_of(const llvm::Module& module) {
#if CLANG_VERSION_MAJOR >= 21
  return module.getTargetTriple();
#else
  return llvm::Triple(module.getTargetTriple());
#endif
}

}  // namespace nexus::plugin::compat
