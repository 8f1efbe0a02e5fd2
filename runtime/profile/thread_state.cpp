#include "profile/thread_state.h"

#include <algorithm>

#include "profile/holders.h"

namespace nexus::profile {

std::span<const uint32_t> own_frames(const FrameTable& table, std::span<const uint32_t> stack) {
  const auto holder = std::ranges::find_if(stack, [&](uint32_t frame) {
    return leads_to_other_thread(table.names()[table.frames()[frame].name]);
  });
  return {stack.begin(), holder};
}

std::span<const uint32_t> next_threads_frames(const FrameTable& table, std::span<const uint32_t> stack) {
  return own_frames(table, stack.subspan(std::min(own_frames(table, stack).size() + 1, stack.size())));
}

const Frame* innermost_own_frame(const FrameTable& table, std::span<const uint32_t> stack) {
  for (size_t depth = stack.size(); depth-- > 0;) {
    const Frame& frame = table.frames()[stack[depth]];
    if (frame.origin == Origin::Own) return &frame;
  }
  return nullptr;
}

ThreadState state_of(const FrameTable& table, std::span<const uint32_t> stack,
                     const std::vector<Label>& labels) {
  if (!is_blocked(labels)) return ThreadState::Running;
  const std::span<const uint32_t> own = own_frames(table, stack);
  if (own.empty()) return ThreadState::Blocked;
  const std::string& leaf = table.names()[table.frames()[own.back()].name];
  if (leaf == kWaitingForCpu) return ThreadState::WaitingForCpu;
  return leaf == kSuspended ? ThreadState::Suspended : ThreadState::Blocked;
}

}  // namespace nexus::profile
