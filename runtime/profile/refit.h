// Merged spans heap their time up in the middle of a phase, and leave too little near its edges. This undoes that.
#pragma once

#include <span>

#include "profile/times.h"

namespace nexus::profile {

// Moves the edges of the `merged` spans until together they are spread over time as the `original` ones were. They
// stay within the hull of those, and no span moves over a moment by which the two sums agree.
void refit(std::span<Span* const> merged, const Spans& original);

}  // namespace nexus::profile
