// How a profile tells of a wait for another thread. Below the wait comes kHeldBy or kWokenBy, and then the stack of the
// lock's holder or of the waker, from its root.
#pragma once

#include <string_view>

namespace nexus::profile {

constexpr std::string_view kHeldBy = "[held by]";
constexpr std::string_view kWokenBy = "[woken by]";
constexpr std::string_view kDeadlock = "[deadlock]";

// Whether the frames below one of this name are another thread's.
constexpr bool leads_to_other_thread(std::string_view name) { return name == kHeldBy || name == kWokenBy; }

}  // namespace nexus::profile
