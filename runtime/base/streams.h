// Outputs that are no regular files.
#pragma once

#include <optional>
#include <string>

namespace nexus::base {

// Stops at a link in /proc, such as the one behind /dev/stdout, which stands for an open file and not for a name.
std::string follow_links(const std::string& path);

// The descriptor of this process that a path such as /dev/stdout or /dev/fd/7 stands for, open or not.
std::optional<int> descriptor_named_by(const std::string& path);

// Like open with O_WRONLY, but a FIFO that nobody reads fails after two seconds.
int open_for_writing(const std::string& path, int flags);
// Of its errno values.
std::string cannot_write(const std::string& path, int error);

}  // namespace nexus::base
