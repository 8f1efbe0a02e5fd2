// Short sequences of machine code that a stack walk has to recognise.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "collector/symbols/frame.h"
#include "collector/unwind/step.h"

namespace nexus::collector {

// The code before and after the key of a frame. What cannot be read is zero.
struct Surroundings {
  std::array<uint8_t, 8> before{};
  std::array<uint8_t, 16> after{};
  bool operator==(const Surroundings&) const = default;
};

// Every true return address lies after a call. Bytes can look like one by chance, but a call is never missed.
bool ends_with_call(const Surroundings& code, uint16_t machine);
bool ends_with_system_call(const Surroundings& code, uint16_t machine);

// The step into the interrupted code, if a signal handler returns here.
std::optional<Step> step_of_signal_return(const Surroundings& code, uint16_t machine);

// Absent if `code` has no prologue that saves the frame pointer.
std::optional<bool> last_prologue_sets_fp(std::span<const uint8_t> code, uint16_t machine);

// How far the prologue of the function at `start` moves the stack pointer below the frame pointer.
std::optional<uint64_t> fixed_frame_size(const Frame& start);

// Where the call that `call` points into goes, if it is a direct one.
std::optional<Frame> direct_call_target(const Frame& call);

}  // namespace nexus::collector
