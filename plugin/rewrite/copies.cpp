#include "rewrite/copies.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include <vector>

#include "rewrite/string_literal.h"

namespace nexus::rewrite {

void Copy::blank(size_t offset, size_t length) {
  for (size_t at = offset; at < offset + length; ++at) {
    const llvm::StringRef rest = text().substr(text_[at] == '\\' ? at + 1 : at);
    if (!rest.starts_with("\n") && !rest.starts_with("\r")) text_[at] = ' ';
  }
}

bool Copy::replace(size_t offset, size_t length, const std::string& replacement) {
  const std::pair edit(length, replacement);
  return replacements_.try_emplace(offset, edit).first->second == edit;
}

std::string Copy::render(const fs::path& original) const {
  constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";
  std::string result = is_source_ ? "#include <nexus/nexus.h>\n" : "";
  result += "#line 1 " + string_literal(original.native()) + "\n";
  size_t at = text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (const auto& [offset, edit] : replacements_) {
    result += text().slice(at, offset);
    result += edit.second;
    at = offset + edit.first;
  }
  return result += text().substr(at);
}

Copy& Copies::add(const fs::path& original, llvm::StringRef text) {
  return copies_.try_emplace(original, text.str()).first->second;
}

fs::path Copies::path_of_copy(const fs::path& original) const {
  const fs::path relative = original.lexically_relative(root_);
  const bool is_outside = relative.empty() || *relative.begin() == "..";
  return is_outside ? folder_ / "_outside" / original.relative_path() : folder_ / relative;
}

// The real compiler may take an #if that Clang did not, and then looks for "file.h" beside the copy.
void Copies::add_unseen_neighbours(const fs::path& original) {
  static const llvm::Regex directive("^[ \t]*#[ \t]*include[ \t]*\"([^\"]+)\"", llvm::Regex::Newline);
  llvm::SmallVector<llvm::StringRef, 2> match;
  for (llvm::StringRef rest = copies_.at(original).text(); directive.match(rest, &match);
       rest = rest.substr(match[0].end() - rest.begin())) {
    const fs::path neighbour = (original.parent_path() / match[1].str()).lexically_normal();
    if (copies_.contains(neighbour)) continue;
    if (const auto content = llvm::MemoryBuffer::getFile(neighbour.native())) {
      add(neighbour, (*content)->getBuffer());
      add_unseen_neighbours(neighbour);
    }
  }
}

llvm::Error Copies::write() {
  std::vector<fs::path> seen;
  seen.reserve(copies_.size());
  for (const auto& [original, copy] : copies_) seen.push_back(original);
  for (const fs::path& original : seen) add_unseen_neighbours(original);

  for (const auto& [original, copy] : copies_) {
    if (const fs::path target = real_path(path_of_copy(original)); copies_.contains(target)) {
      return failure(target.native() + ": a copy would replace this original; choose another folder");
    }
  }
  for (const auto& [original, copy] : copies_) {
    const std::string text = copy.render(original);
    const auto earlier = llvm::MemoryBuffer::getFile(path_of_copy(original).native());
    if (earlier && (*earlier)->getBuffer() == text) continue;
    if (llvm::Error error = replace_file(path_of_copy(original), text)) return error;
  }
  return llvm::Error::success();
}

}  // namespace nexus::rewrite
