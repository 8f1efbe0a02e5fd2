// Self and total of each function and of each source line: pprof's flat and cum.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::report {

struct Total {
  uint32_t name = 0;  // index into FrameTable::names
  uint32_t file = 0;  // index into FrameTable::files; with `line`, it is set for a line only
  int64_t line = 0;
  int64_t self = 0;
  int64_t total = 0;         // what is in a stack several times counts once
  int64_t blocked = 0;       // the part of `total` in which the thread did not run
  bool has_samples = false;  // though their values may cancel out
};

// One entry per name of `table`, in its order.
std::vector<Total> function_totals(const profile::Profile& profile, const profile::FrameTable& table,
                                   size_t type);
// One entry per line of each function, ordered by name, file and line.
std::vector<Total> line_totals(const profile::Profile& profile, const profile::FrameTable& table,
                               size_t type);

}  // namespace nexus::report
