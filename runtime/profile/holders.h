// How a profile tells of a wait for a lock. Below the wait comes kHeldBy, and then the holder's stack from its root.
#pragma once

#include <string_view>

namespace nexus::profile {

constexpr std::string_view kHeldBy = "[held by]";
constexpr std::string_view kDeadlock = "[deadlock]";
// The keys of labels.
constexpr std::string_view kLockLabel = "lock";
constexpr std::string_view kHolderLabel = "holder";

}  // namespace nexus::profile
