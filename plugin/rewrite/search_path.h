// Finds a file as the preprocessor would from an original, for any directive, be it read or skipped.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <string>

#include "rewrite/directives.h"

namespace nexus::rewrite {

struct FoundFile {
  clang::FileEntryRef entry;
  std::string name;              // as the compiler spells it in __FILE__
  std::optional<size_t> folder;  // its place on the search path; absent if it was not found there
  bool is_system = false;
};

class SearchPath {
 public:
  SearchPath(clang::Preprocessor& preprocessor, bool spells_as_clang)
      : preprocessor_(preprocessor), spells_as_clang_(spells_as_clang) {}

  [[nodiscard]] std::optional<FoundFile> find(const FoundFile& from, const Lookup& lookup) const;
  [[nodiscard]] std::optional<FoundFile> find_beside(const FoundFile& from, llvm::StringRef name) const;

 private:
  [[nodiscard]] std::optional<FoundFile> open(std::string path) const;

  clang::Preprocessor& preprocessor_;
  bool spells_as_clang_;
};

}  // namespace nexus::rewrite
