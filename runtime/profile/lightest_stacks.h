// Bounds the size of a profile while its totals stay: a light stack keeps its heavy callers and its leaf, and one
// marker stands for the frames between them. Many stacks then become the same.
#pragma once

#include "profile/profile.h"

namespace nexus::profile {

constexpr std::string_view kMerged = "[merged]";

// The memory that a sample takes, in units of one frame.
inline size_t size_in_frames(const Sample& sample) { return 40 + sample.locations.size(); }

// The locations of kMerged, kHeldBy and kWokenBy.
struct Markers {
  uint32_t merged;
  uint32_t held_by;
  uint32_t woken_by;
};

// Shortens stacks in place, so that the samples take at most `most_frames` once the equal ones are added up. A rare leaf
// goes too. As a last resort so do rare labels, except `function`, `scope` and `state`.
void merge_lightest_stacks(std::vector<Sample>& samples, std::vector<std::vector<Label>>& label_sets,
                           Markers markers, size_t most_frames);

// The same for a whole profile. It adds the equal samples up, and drops what none refers to any more.
void merge_lightest_stacks(Profile& profile, size_t most_frames);

}  // namespace nexus::profile
