// Finds the way to the caller in code that has no unwind table, by following the code to a return and noting what it does to
// the stack on the way. Any path will do, since all of them must return to the same caller.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "collector/unwind/step.h"

namespace nexus::collector {

struct Code {
  uint16_t machine;
  bool is_generated;
  // Returns the part of the buffer that could be filled.
  std::function<std::span<uint8_t>(uint64_t address, std::span<uint8_t> buffer)> read;
};

// `next` is the instruction that the frame will run next, and `follows_call` says that a call has just returned
// there. The step is Unknown if no return is found within `budget` instructions.
Step step_by_following(const Code& code, uint64_t next, bool follows_call, size_t budget);

}  // namespace nexus::collector
