#pragma once

#include <absl/status/status.h>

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

// An empty input has a status code of its own, so that a sum of several inputs can skip it.
inline absl::Status empty_input_error() { return absl::FailedPreconditionError("the file is empty"); }
inline bool is_empty_input(const absl::Status& status) { return absl::IsFailedPrecondition(status); }

struct Reading {
  Profile profile;
  SkippedLines skipped;
};

}  // namespace nexus::profile
