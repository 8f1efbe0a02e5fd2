// Which code counts its work, by the tables that the plugin leaves in binaries; see <nexus/abi.h>.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "collector/symbols/frame.h"

namespace nexus::collector {

class CountedCode {
 public:
  // It reads a binary's table when it first meets that.
  bool holds(const Frame& frame);

 private:
  using Ranges = std::vector<std::pair<uint64_t, uint64_t>>;  // starts and ends, sorted

  static Ranges read_ranges(const Binary& binary);

  absl::flat_hash_map<const Binary*, Ranges> ranges_;
};

}  // namespace nexus::collector
