// The labels that Nexus gives to samples. A program's label with one of these keys is stored as user.KEY.
#pragma once

#include <algorithm>
#include <string_view>

namespace nexus::profile {

constexpr std::string_view kCallLabel = "call";             // 1 is the slowest
constexpr std::string_view kCallStartLabel = "call start";  // as in SlowCall::start_ns; it is in no file
constexpr std::string_view kHolderLabel = "holder";
constexpr std::string_view kLockLabel = "lock";
constexpr std::string_view kLoopLabel = "loop";
constexpr std::string_view kTargetLabel = "target";
constexpr std::string_view kUncountedLabel = "uncounted";
constexpr std::string_view kWakerLabel = "waker";

// The page filters by "waited for" as if it were a label.
constexpr std::string_view kOwnLabels[] = {
    kCallLabel,  kCallStartLabel, kHolderLabel, kLockLabel, kLoopLabel, kTargetLabel, kUncountedLabel,
    kWakerLabel, "function",      "scope",      "state",    "thread",   "tid",        "waited for"};

constexpr bool is_own_label(std::string_view key) { return std::ranges::count(kOwnLabels, key) != 0; }

}  // namespace nexus::profile
