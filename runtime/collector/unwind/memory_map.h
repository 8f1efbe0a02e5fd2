// The lines of /proc/PID/maps.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nexus::collector {

struct MappedRange {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;  // within the file
  bool is_executable = false;
  bool is_private = false;
  std::string device;
  uint64_t inode = 0;
  std::string path;  // of the file, or a name such as [vdso], or empty
  bool is_deleted = false;

  [[nodiscard]] bool has_file() const { return path.starts_with('/'); }
  [[nodiscard]] bool has_file_of(const MappedRange& other) const {
    return has_file() && inode == other.inode && device == other.device;
  }
};

// The ranges are in the order of their addresses.
std::vector<MappedRange> parse_memory_map(std::string_view text);

}  // namespace nexus::collector
