// What the thread of a sample was doing.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::profile {

constexpr std::string_view kWaitingForCpu = "[waiting for a CPU]";
constexpr std::string_view kSuspended = "[suspended]";

enum class ThreadState : uint8_t {
  Running,
  WaitingForCpu,
  Blocked,
  Suspended,  // the time of a coroutine, which is no thread's
};

// `stack` is as FrameTable::frames_of gives it. This leaves out the frames of a holder or a waker.
std::span<const uint32_t> own_frames(const FrameTable& table, std::span<const uint32_t> stack);
// The frames of the first holder or waker.
std::span<const uint32_t> next_threads_frames(const FrameTable& table, std::span<const uint32_t> stack);
// The innermost frame of the user's own code, or null.
const Frame* innermost_own_frame(const FrameTable& table, std::span<const uint32_t> stack);

ThreadState state_of(const FrameTable& table, std::span<const uint32_t> stack,
                     const std::vector<Label>& labels);

}  // namespace nexus::profile
