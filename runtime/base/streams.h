// Writing to any output: a regular file, a pipe, a device, or a descriptor that a path stands for.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/place.h"

namespace nexus::base {

// The descriptor of this process that a path such as /dev/stdout or /dev/fd/7 stands for, open or not.
std::optional<int> descriptor_named_by(const std::string& path);

// Like open with O_WRONLY, but a FIFO that nobody reads fails after two seconds. One that another user has left in a
// folder like /tmp is refused.
int open_for_writing(const Place& place, int flags);
// Writes all of `bytes`, at `offset` if there is one, and waits while a pipe is full. Returns 0 or an errno value.
int write_all(int descriptor, std::string_view bytes, std::optional<off_t> offset = std::nullopt);
// "PATH: cannot write: CAUSE", for an errno value of the two functions above.
std::string cannot_write(const std::string& path, int error);

}  // namespace nexus::base
