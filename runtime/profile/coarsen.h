// Bounds the number of spans, however long a run is. Neighbours in one sample merge, first where that moves the
// least time the shortest way. Old spans merge sooner than recent ones, and those in slow calls last of all.
// The time of each thread as a whole stays close to where it was.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

// Each sample may have one span beyond these.
constexpr size_t kMostSpans = 100'000;

// When the slowest calls ran.
std::vector<Interval> slow_intervals(const std::vector<CallStats>& calls);

// Merges spans until about three quarters of `most` are left, if there are more than `most`, and returns how many
// there are. The first span of each sample is not counted. `sharp` is where spans stay as they are and no others
// are spread to, as far as half of `most` allows; the intervals with the most spans give way first.
size_t coarsen(std::span<Sample> samples, std::span<const std::vector<Label>> label_sets,
               std::vector<Interval> sharp, size_t most = kMostSpans);

}  // namespace nexus::profile
