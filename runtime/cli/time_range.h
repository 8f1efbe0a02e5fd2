// --from, --to and --during.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "profile/reading.h"
#include "report/filter.h"

namespace nexus::cli {

struct RangeArguments {
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> during;
};

// The part of an input that is wanted. At most one of the first two members is set.
struct TimeRange {
  std::optional<profile::Interval> from_start;  // counted from the start of each input
  std::optional<size_t> call;                   // 1 is the slowest
  report::Filter filter;                        // applied afterwards; the call is one with its labels
  std::string text;                             // as the user typed it

  [[nodiscard]] bool is_whole() const { return !from_start && !call; }
};

absl::StatusOr<TimeRange> parse_range(const RangeArguments& arguments);

// `use` is what needs the times, for the error.
absl::Status check_has_times(const profile::Profile& profile, const std::string& use = "a range");

// Where the range lies by the clock of a trace, which has been read whole.
absl::StatusOr<profile::Interval> interval_in_trace(const TimeRange& range, const profile::Profile& whole,
                                                    const profile::TraceOrigins& origins);

// Keeps that part of the profile, and adds to `notes` what the user should know of it. It fails for a profile
// without times.
absl::Status apply_range(const TimeRange& range, profile::Profile& profile, std::vector<std::string>& notes);

}  // namespace nexus::cli
