// The label that ties samples to one of the slowest calls of the function that their label `function` names.
// A call's rank changes as more profiles are added, so until a sum is complete its samples carry the call's start.
#pragma once

#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

// Replaces a rank among `calls` by the call's start, or removes it if the call is not among those of `sum`. A label
// `call` of a function that `calls` does not have is another tool's, and stays.
void label_call_by_start(std::vector<Label>& labels, const std::vector<CallStats>& calls,
                         const std::vector<CallStats>& sum);

// Replaces every start by the call's rank, or removes it if the call is no longer among the slowest.
void rank_slow_calls(Profile& profile);

}  // namespace nexus::profile
