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

class SliceWriter;

// What is read of a trace, by the trace's own clock. Time counts as far as it lies in the range, and a call if it begins there.
struct TracePart {
  Interval range{INT64_MIN, INT64_MAX};
  SliceWriter* copy = nullptr;  // gets the slices, cut at the range's edges
};

// By a trace's own clock.
struct TraceOrigins {
  int64_t first_event_ns = 0;
  int64_t of_slow_calls_ns = 0;  // their starts count from this
};

struct Reading {
  Profile profile;
  SkippedLines skipped;
  std::optional<TraceOrigins> trace{};  // set if the input is a trace
};

}  // namespace nexus::profile
