// The little machine code that must be read to find a blocked thread's frame pointer.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/symbols/frame.h"

namespace nexus::collector {

// How far the prologue of the function at `start` moves the stack pointer below the frame pointer.
std::optional<uint64_t> fixed_frame_size(const Frame& start);

// Where the call that `call` points into goes, if it is a direct one.
std::optional<Frame> direct_call_target(const Frame& call);

}  // namespace nexus::collector
