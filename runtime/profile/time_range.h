// The part of a profile that lies in a range of time.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

// Whether the spans tell when the values of that sample type arose. They say nothing of memory.
bool has_times(const Profile& profile, size_t type);
// Leaves the profile as timeline=off would have.
void drop_times(Profile& profile);

// The part of a sample's `value` that lies in the range. Ranges that meet add up exactly.
int64_t value_in(const Spans& spans, int64_t value, Interval range);
// Calls `visit` with each span and its part of `value`. The parts add up to `value` exactly.
void for_each_span(const Spans& spans, int64_t value, absl::FunctionRef<void(const Span&, int64_t)> visit);

Interval interval_of(const SlowCall& call);
// The slowest calls of all functions, the slowest first.
std::vector<RankedCall> slowest_calls(const Profile& profile);

// How much of a range comes from merged spans at its edges, and so is an estimate.
struct RangeBlur {
  double share = 0;        // of the range's time, from 0 to 1
  int64_t typical_ns = 0;  // the mean duration of those spans
};

// Keeps what lies in the range, and removes what cannot be divided by time: the types of memory, and the counts and
// percentiles of calls. Profile::time_ns stays. The default type must have times.
RangeBlur keep_range(Profile& profile, Interval range);

}  // namespace nexus::profile
