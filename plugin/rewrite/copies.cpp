#include "rewrite/copies.h"

#include <llvm/Support/MemoryBuffer.h>

#include "rewrite/string_literal.h"

namespace nexus::rewrite {
namespace {

llvm::Error write_if_changed(const fs::path& path, llvm::StringRef text) {
  const auto earlier = llvm::MemoryBuffer::getFile(path.native());
  return earlier && (*earlier)->getBuffer() == text ? llvm::Error::success() : replace_file(path, text);
}

}  // namespace

void Copy::blank(size_t offset, size_t length) {
  for (size_t at = offset; at < offset + length; ++at) {
    const llvm::StringRef rest = text_[at] == '\\' ? text().substr(at + 1).ltrim(" \t") : text().substr(at);
    if (!rest.starts_with("\n") && !rest.starts_with("\r")) text_[at] = ' ';
  }
}

bool Copy::replace(size_t offset, size_t length, const std::string& replacement, bool is_needed) {
  Edit& edit = edits_.try_emplace(offset, Edit{length, replacement, false}).first->second;
  if (is_needed && !edit.is_needed) edit = {length, replacement, true};
  return !is_needed || (edit.length == length && edit.text == replacement);
}

void Copy::mark_as_source(bool uses_base_file) {
  is_source_ = true;
  uses_base_file_ |= uses_base_file;
}

std::string Copy::render() const {
  constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";
  std::string result = is_source_ ? "#include <nexus/nexus.h>\n" : "";
  if (uses_base_file_)
    result += "#define NEXUS_DETAIL_BASE_FILE " + string_literal(name_) + "\n#include <nexus/base_file.h>\n";
  result += "#line 1 " + string_literal(name_) + "\n";
  size_t at = text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (const auto& [offset, edit] : edits_) {
    result += text().slice(at, offset);
    // A splice keeps the count of lines, and does not end a directive.
    for (size_t breaks = text().substr(offset, edit.length).count('\n'); breaks > 0; --breaks)
      result += "\\\n";
    result += edit.text;
    at = offset + edit.length;
  }
  return result += text().substr(at);
}

Copy& Copies::add(const fs::path& original, const std::string& name, llvm::StringRef text) {
  return copies_.try_emplace(original, naming_ == Naming::Absolute ? original.native() : name, text.str())
      .first->second;
}

void Copies::add_stand_in(const fs::path& original, const std::string& name, std::string text) {
  stand_ins_.try_emplace(original, StandIn{name, std::move(text)});
}

fs::path Copies::path_of_copy(const fs::path& original) const {
  const fs::path relative = original.lexically_relative(root_);
  const bool is_outside = relative.empty() || *relative.begin() == "..";
  return is_outside ? folder_ / "_outside" / original.relative_path() : folder_ / relative;
}

std::string Copies::name_of(const fs::path& original) const {
  if (const auto copy = copies_.find(original); copy != copies_.end()) return copy->second.name();
  const auto stand_in = stand_ins_.find(original);
  return stand_in != stand_ins_.end() ? stand_in->second.name : "";
}

bool Copies::keeps_way(const fs::path& original, const std::string& way) const {
  return path_of_copy((original.parent_path() / way).lexically_normal()) ==
         (path_of_copy(original).parent_path() / way).lexically_normal();
}

bool Copies::may_lie_beside_copy(const fs::path& original, const std::string& name) const {
  std::error_code ignored;
  return fs::exists(original.parent_path() / name, ignored) ||
         fs::exists(path_of_copy(original).parent_path() / name, ignored);
}

llvm::Error Copies::check_that_originals_stay() const {
  std::vector<fs::path> originals;
  llvm::append_range(originals, llvm::make_first_range(copies_));
  llvm::append_range(originals, llvm::make_first_range(stand_ins_));
  std::set<fs::path> real_paths;
  for (const fs::path& original : originals) real_paths.insert(real_path(original));
  for (const fs::path& original : originals) {
    if (const fs::path target = real_path(path_of_copy(original)); real_paths.contains(target))
      return failure(target.native() + ": a copy would replace this original; choose another folder");
  }
  return llvm::Error::success();
}

llvm::Error Copies::write() const {
  if (llvm::Error error = check_that_originals_stay()) return error;
  for (const auto& [original, copy] : copies_) {
    const fs::path path = path_of_copy(original);
    if (llvm::Error error = write_if_changed(path, copy.render())) return error;
    std::error_code error;
    if (copy.keeps_time()) fs::last_write_time(path, fs::last_write_time(original, error), error);
    if (error) return llvm::createFileError(path.native(), error);
  }
  for (const auto& [original, stand_in] : stand_ins_) {
    if (copies_.contains(original)) continue;
    if (llvm::Error error = write_if_changed(path_of_copy(original), stand_in.text)) return error;
  }
  return llvm::Error::success();
}

}  // namespace nexus::rewrite
