#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <filesystem>

namespace nexus::rewrite {

namespace fs = std::filesystem;

inline llvm::Error failure(const llvm::Twine& message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

// Replaces the file at once, so that a link at `path` is not followed.
llvm::Error replace_file(const fs::path& path, llvm::StringRef text);

// With links resolved as far as the path exists.
fs::path real_path(const fs::path& path);

// A source that is a link keeps its own name, since the compiler's outputs are called after it.
fs::path path_of_source(const fs::path& source);

}  // namespace nexus::rewrite
