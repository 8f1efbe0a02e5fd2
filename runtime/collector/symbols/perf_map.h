// Names for generated code, from /tmp/perf-PID.map: lines of START SIZE NAME, the numbers in hex.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace nexus::collector {

class PerfMap {
 public:
  explicit PerfMap(std::string path, uid_t user = geteuid()) : path_(std::move(path)), user_(user) {}
  static PerfMap of_process(uint32_t pid) { return PerfMap("/tmp/perf-" + std::to_string(pid) + ".map"); }

  // Reads what has been added to the file, if it is a regular file of that user's.
  void refresh();
  // The next piece of the file; a line counts once it has ended.
  void add(std::string_view text);

  // The newest name of the code at `address`, or empty.
  [[nodiscard]] std::string_view find(uint64_t address) const;

 private:
  struct Entry {
    uint64_t end;
    std::string name;
  };
  void add_line(std::string_view text);

  std::string path_;
  uid_t user_;
  uint64_t inode_ = 0;
  uint64_t offset_ = 0;
  bool has_warned_ = false;
  std::string unfinished_line_;
  std::map<uint64_t, Entry> entries_;
};

}  // namespace nexus::collector
