#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

namespace nexus::base {

// Gives `path` this content, making missing folders. Readers see the old file or the new one, whole, and a failure
// leaves the old one. A symbolic link stays and its target is replaced; a device or a FIFO is written to.
// The message of an error starts with the path.
absl::Status replace_file(const std::string& path, std::string_view content);

}  // namespace nexus::base
