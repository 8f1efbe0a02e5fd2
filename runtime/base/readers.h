// Keeps a file that quotes others from being more readable than they are.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>

namespace nexus::base {

// The most that the mode of a new file in `folder` may grant. `quoted` are absolute paths without links. The folders on
// the way to them count too, except those that the new file also lies in.
mode_t widest_mode(std::span<const std::string> quoted, int folder);

}  // namespace nexus::base
