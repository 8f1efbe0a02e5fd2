// Writing to any output: a regular file, a pipe, a device, or a descriptor that a path stands for.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace nexus::base {

// The path at the end of a chain of symbolic links. It stops at a link in /proc, such as the one behind
// /dev/stdout, which stands for an open file and not for a name.
std::string follow_links(const std::string& path);

// The descriptor of this process that a path such as /dev/stdout or /dev/fd/7 stands for, open or not.
std::optional<int> descriptor_named_by(const std::string& path);

// Like open with O_WRONLY, but a FIFO that nobody reads fails after two seconds.
int open_for_writing(const std::string& path, int flags);
// Writes all of `bytes`, at `offset` if there is one, and waits while a pipe is full. Returns 0 or an errno value.
int write_all(int descriptor, std::string_view bytes, std::optional<off_t> offset = std::nullopt);
// "PATH: cannot write: CAUSE", for an errno value of the two functions above.
std::string cannot_write(const std::string& path, int error);

}  // namespace nexus::base
