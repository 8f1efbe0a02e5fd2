#include "collector/unwind/memory_map.h"

#include <absl/strings/str_split.h>

#include <cinttypes>

namespace nexus::collector {

std::vector<MappedRange> parse_memory_map(std::string_view text) {
  constexpr std::string_view kDeleted = " (deleted)";
  std::vector<MappedRange> ranges;
  for (const absl::string_view view : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    const std::string line(view);
    MappedRange range;
    char access[5] = {};
    char device[16] = {};
    int path_at = 0;
    // NOLINTNEXTLINE(cert-err34-c,bugprone-unchecked-string-to-number-conversion): the kernel wrote these
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %15s %" SCNu64 " %n", &range.start,
                    &range.end, access, &range.offset, device, &range.inode, &path_at) != 6) {
      continue;
    }
    range.is_executable = access[2] == 'x';
    range.is_private = access[3] == 'p';
    range.device = device;
    range.path = line.substr(static_cast<size_t>(path_at));
    range.is_deleted = range.path.ends_with(kDeleted);
    if (range.is_deleted) range.path.resize(range.path.size() - kDeleted.size());
    ranges.push_back(std::move(range));
  }
  return ranges;
}

}  // namespace nexus::collector
