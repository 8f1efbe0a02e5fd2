// Follows the #include lines of one source: each of the project's files gets a copy, and the copies include each
// other. So they compile with the flags of the originals.
#pragma once

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

#include "compat.h"
#include "rewrite/copies.h"

namespace nexus::rewrite {

// A position in a copy.
struct Place {
  Copy* copy = nullptr;
  size_t offset = 0;

  explicit operator bool() const { return copy != nullptr; }
};

class IncludeFollower : public plugin::compat::IncludeCallbacks {
 public:
  IncludeFollower(clang::Preprocessor& preprocessor, Copies& copies);

  // Empty inside a macro, and in a file that the compiler will read in its original form.
  [[nodiscard]] Place place_of(clang::SourceLocation location) const;

  void on_include(clang::SourceLocation hash, const clang::Token& keyword, llvm::StringRef spelling,
                  bool is_angled, clang::CharSourceRange spelling_range, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind kind) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation endif) override;

 private:
  [[nodiscard]] fs::path path_of(clang::FileEntryRef file) const;
  Copy* add_copy(clang::FileEntryRef file);

  clang::Preprocessor& preprocessor_;
  clang::SourceManager& sources_;
  Copies& copies_;
  llvm::DenseMap<const clang::FileEntry*, Copy*> files_;  // null for one that stays an original
};

}  // namespace nexus::rewrite
