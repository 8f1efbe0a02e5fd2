#pragma once

#include <algorithm>
#include <cstdint>

#include "profile/profile.h"

namespace nexus::profile {

// Lines of a text file that were neither blank nor understood.
struct SkippedLines {
  uint64_t count = 0;
  uint64_t first = 0;  // line number

  void add(uint64_t line_number, uint64_t lines = 1) {
    first = count == 0 ? line_number : std::min(first, line_number);
    count += lines;
  }
};

struct Reading {
  Profile profile;
  SkippedLines skipped;
};

}  // namespace nexus::profile
