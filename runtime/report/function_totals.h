#pragma once

#include <cstdint>
#include <vector>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::report {

struct FunctionTotal {
  uint32_t name = 0;  // index into FrameTable::names
  int64_t self = 0;
  int64_t total = 0;  // a recursive function counts once per sample
};

// One entry per name of `table`, in its order.
std::vector<FunctionTotal> function_totals(const profile::Profile& profile, const profile::FrameTable& table,
                                           size_t type);

}  // namespace nexus::report
