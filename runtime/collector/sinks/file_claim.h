// Keeps two live processes from writing one file.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/system.h"

namespace nexus::collector {

// A claim is a lock on one byte of the file's folder, chosen by the file's name. It leaves nothing on disk.
class FileClaims {
 public:
  FileClaims(uint32_t pid, bool forked) : pid_(pid), forked_(forked) {}

  // The path to write: the pattern's own, or with ".PID" before its ending. Makes the folder.
  std::string claim(std::string_view pattern);
  void release_all() { folders_.clear(); }

 private:
  bool try_claim(const std::string& path);

  uint32_t pid_;
  bool forked_;
  absl::flat_hash_map<std::string, base::Descriptor> folders_;
};

}  // namespace nexus::collector
