// How the time or the work of a function's calls grows with their size.
#pragma once

#include <optional>
#include <utility>

#include "profile/call_stats.h"

namespace nexus::profile {

// Whether the sizes have work, which has no noise and so is used in place of their time.
bool grows_by_work(const CallStats& stats);

// The exponent of the median time, or of the mean work, in the size: 1 for a linear function, 2 for a quadratic one. It
// is absent unless the sizes span a factor of 8 and that measure follows them.
std::optional<double> growth_of(const CallStats& stats);

// The least and the greatest size that growth_of has fitted, if it gave an exponent.
std::pair<uint64_t, uint64_t> fitted_sizes(const CallStats& stats);

}  // namespace nexus::profile
