#include "rewrite/files.h"

#include <llvm/Support/raw_ostream.h>

namespace nexus::rewrite {

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute : real;
}

fs::path path_of_source(const fs::path& source) {
  return real_path(source.has_parent_path() ? source.parent_path() : ".") / source.filename();
}

llvm::Error replace_file(const fs::path& path, llvm::StringRef text) {
  std::error_code error;
  fs::create_directories(real_path(path).parent_path(), error);
  if (error) return llvm::createFileError(path.native(), error);
  return llvm::writeToOutput(path.native(), [&](llvm::raw_ostream& stream) {
    stream << text;
    return llvm::Error::success();
  });
}

}  // namespace nexus::rewrite
