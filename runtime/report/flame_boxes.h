// The boxes of a flame graph that are wide enough to see.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::report {

struct FlameBox {
  const profile::Frame* frame = nullptr;  // null for the root, and for a merged box
  uint32_t depth = 0;
  int64_t start = 0;  // in the unit of the values, like `width`
  int64_t width = 0;  // the sum of the values' magnitudes
  int64_t value = 0;
  int64_t blocked = 0;
  bool inlined = true;     // in every sample
  bool is_holder = false;  // it is [held by] or [woken by], or lies below one
  size_t members = 0;      // of a merged box: how many narrow neighbours it stands for
};

// The root comes first, and callees are in the order of their names.
// Neighbours below `smallest_share` are merged, so that their time does not look like the self time of their parent.
std::vector<FlameBox> flame_boxes(const profile::Profile& profile, const profile::FrameTable& table,
                                  double smallest_share);

}  // namespace nexus::report
