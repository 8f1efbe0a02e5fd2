// Two profiles side by side.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

#include "profile/profile.h"

namespace nexus::report {

struct Comparison {
  // The sample types of `stacks`.
  static constexpr size_t kBase = 0;
  static constexpr size_t kNew = 1;
  static constexpr size_t kVariance = 2;

  // The stacks of both profiles, with the default value of one or the other, and its variance from sampling.
  profile::Profile stacks;
  // What 1 of kVariance stands for, in the square of the values' unit. 0 if the profiles were not sampled.
  double variance_unit = 0;
  std::vector<profile::CallStats> base_calls;
  std::vector<profile::CallStats> new_calls;
};

// Fails if the default sample types are unlike.
absl::StatusOr<Comparison> compare(profile::Profile base, profile::Profile changed);

// Whether chance alone gives such a change one time in twenty or more.
bool is_within_noise(const Comparison& comparison, int64_t change, int64_t variance);

}  // namespace nexus::report
