// Everything that differs between the supported versions of Clang.
#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <clang/Basic/Version.inc>

#if CLANG_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#endif

namespace nexus::plugin::compat {

// The options of Clang's command line.
namespace driver {
#if CLANG_VERSION_MAJOR >= 22
using clang::getDriverOptTable;
using clang::options::ClangOption;
using clang::options::Unsupported;
#else
using clang::driver::getDriverOptTable;
using clang::driver::options::ClangOption;
using clang::driver::options::Unsupported;
#endif
}  // namespace driver

class IncludeCallbacks : public clang::PPCallbacks {
 public:
  virtual void on_include(clang::SourceLocation hash, const clang::Token& keyword, llvm::StringRef spelling,
                          bool is_angled, clang::CharSourceRange spelling_range,
                          clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind kind) = 0;

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& keyword, llvm::StringRef spelling,
                          bool is_angled, clang::CharSourceRange spelling_range,
                          clang::OptionalFileEntryRef file, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
#if CLANG_VERSION_MAJOR >= 19
                          bool /*is_imported*/,
#endif
                          clang::SrcMgr::CharacteristicKind kind) final {
    on_include(hash, keyword, spelling, is_angled, spelling_range, file, kind);
  }
};

inline llvm::Triple triple_of(const llvm::Module& module) {
#if CLANG_VERSION_MAJOR >= 21
  return module.getTargetTriple();
#else
  return llvm::Triple(module.getTargetTriple());
#endif
}

// The weights of a branch that is almost always, or almost never, taken. LLVM has functions for these from 19 on.
inline llvm::MDNode* branch_weights(llvm::LLVMContext& context, bool is_likely) {
  constexpr uint32_t kOften = (1U << 20) - 1;
  return llvm::MDBuilder(context).createBranchWeights(is_likely ? kOften : 1, is_likely ? 1 : kOften);
}

}  // namespace nexus::plugin::compat
