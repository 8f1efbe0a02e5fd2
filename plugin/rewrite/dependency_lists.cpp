#include "rewrite/dependency_lists.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace nexus::rewrite {
namespace {

std::string escaped_for_make(llvm::StringRef path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    escaped.append(c == '$' ? 2 : 1, c);
  }
  return escaped;
}

// Takes the first word off `text`, and returns it without its escapes.
std::string take_word(llvm::StringRef& text) {
  std::string word;
  for (; !text.empty() && !llvm::isSpace(text.front()); text = text.drop_front()) {
    if (text.starts_with("\\ ") || text.starts_with("\\#") || text.starts_with("$$"))
      text = text.drop_front();
    word += text.front();
  }
  return word;
}

}  // namespace

llvm::Error name_originals_in(const fs::path& path, const Copies& copies, const fs::path& folder) {
  const auto content = llvm::MemoryBuffer::getFile(path.native());
  if (!content) return llvm::Error::success();
  // Only the folder's own name is certain: a launcher may spell the way to it differently.
  const std::string mark = folder.filename().native() + "/";
  std::string result;
  for (llvm::StringRef rest = (*content)->getBuffer(); !rest.empty();) {
    const llvm::StringRef before = rest;
    const std::string word = take_word(rest);
    const size_t mark_at = word.find(mark);
    if (word.empty()) rest = rest.drop_front();
    if (mark_at == std::string::npos) {
      result += before.drop_back(rest.size());
      continue;
    }
    llvm::StringRef inside = llvm::StringRef(word).substr(mark_at + mark.size() - 1);
    const bool is_target = inside.consume_back(":");
    const std::string name = copies.name_of(fs::path(inside.str()).lexically_normal());
    llvm::StringRef original = name.empty() ? inside : name;
    original.consume_front("./");
    result += escaped_for_make(original) + (is_target ? ":" : "");
  }
  return replace_file(path, result);
}

}  // namespace nexus::rewrite
