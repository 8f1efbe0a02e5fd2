#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

#include "base/place.h"

namespace nexus::base {

struct Content {
  std::string bytes;
  std::vector<std::string> quoted = {};  // files whose text it holds; see widest_mode
};

// Gives `path` this content, making missing folders. Readers see the old file or the new one, whole, and a failure
// leaves the old one. A symbolic link stays and its target is replaced, as far as find_place follows it; a device or a
// FIFO is written to. The message of an error starts with the path.
absl::Status replace_file(const std::string& path, const Content& content);

// The same for a place, with 0 or an errno value. `made` is left open on the new file, if there is one.
int replace_at(const Place& place, const Content& content, Descriptor& made);

}  // namespace nexus::base
