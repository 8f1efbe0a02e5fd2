// How the time of a function's calls grows with their size.
#pragma once

#include <optional>
#include <utility>

#include "profile/call_stats.h"

namespace nexus::profile {

// The exponent of the median time in the size: 1 for a linear function, 2 for a quadratic one. It is absent unless the
// sizes span a factor of 8 and the time follows them.
std::optional<double> growth_of(const CallStats& stats);

// The least and the greatest size that growth_of has fitted, if it gave an exponent.
std::pair<uint64_t, uint64_t> fitted_sizes(const CallStats& stats);

}  // namespace nexus::profile
