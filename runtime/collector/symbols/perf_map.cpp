#include "collector/symbols/perf_map.h"

#include <fcntl.h>
#include <llvm/ADT/StringRef.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/strings.h"
#include "base/system.h"
#include "collector/system/log.h"

namespace nexus::collector {
namespace {

constexpr size_t kLongestLine = 65536;
constexpr std::string_view kBlanks = " \t\r";

bool take_number(llvm::StringRef& text, uint64_t& number) {
  text = text.ltrim(kBlanks);
  text.consume_front_insensitive("0x");
  return !text.consumeInteger(16, number) && text.find_first_of(kBlanks) == 0;
}

}  // namespace

void PerfMap::refresh() {
  // Anyone can create files in /tmp.
  const base::Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return;
  if (!S_ISREG(status.st_mode) || status.st_uid != user_) {
    if (!std::exchange(has_warned_, true))
      say(path_ + " is ignored: it is not a file of this program's user");
    return;
  }
  if (status.st_ino != inode_ || static_cast<uint64_t>(status.st_size) < offset_) {
    inode_ = status.st_ino;
    offset_ = 0;
    unfinished_line_.clear();
  }
  std::string piece(kLongestLine, '\0');
  while (offset_ < static_cast<uint64_t>(status.st_size)) {
    const ssize_t size = pread(file.get(), piece.data(), piece.size(), static_cast<off_t>(offset_));
    if (size <= 0) break;
    offset_ += static_cast<uint64_t>(size);
    add({piece.data(), static_cast<size_t>(size)});
  }
}

void PerfMap::add(std::string_view text) {
  for (;;) {
    const size_t end = text.find('\n');
    unfinished_line_ += text.substr(0, std::min(end, kLongestLine - unfinished_line_.size()));
    if (end == std::string_view::npos) return;
    add_line(unfinished_line_);
    unfinished_line_.clear();
    text.remove_prefix(end + 1);
  }
}

void PerfMap::add_line(std::string_view text) {
  llvm::StringRef line = text;
  line.consume_front(base::kByteOrderMark);
  uint64_t start = 0;
  uint64_t size = 0;
  if (!take_number(line, start) || !take_number(line, size) || size == 0 || start + size < start) return;
  // Code that the new entry overlaps has been freed.
  auto first = entries_.lower_bound(start);
  if (first != entries_.begin() && std::prev(first)->second.end > start) --first;
  entries_.erase(first, entries_.lower_bound(start + size));
  entries_[start] = {start + size, line.trim(kBlanks).str()};
}

std::string_view PerfMap::find(uint64_t address) const {
  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin() || address >= std::prev(after)->second.end) return {};
  return std::prev(after)->second.name;
}

}  // namespace nexus::collector
