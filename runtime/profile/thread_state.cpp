#include "profile/thread_state.h"

#include <algorithm>

#include "profile/holders.h"

namespace nexus::profile {

std::span<const uint32_t> own_frames(const FrameTable& table, std::span<const uint32_t> stack) {
  const auto holder = std::ranges::find_if(
      stack, [&](uint32_t frame) { return table.names()[table.frames()[frame].name] == kHeldBy; });
  return {stack.begin(), holder};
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
