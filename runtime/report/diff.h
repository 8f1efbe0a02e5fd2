// Two builds side by side, each with one profile or with those of repeated runs.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "profile/work.h"
#include "report/runs.h"

namespace nexus::report {

struct Comparison {
  // The sample types of `stacks`. Repeated runs have one more each, from kFirstRun on.
  static constexpr size_t kBase = 0;
  static constexpr size_t kNew = 1;
  static constexpr size_t kVariance = 2;
  static constexpr size_t kFirstRun = 3;

  // The stacks of all profiles, with the default value summed over each side, and its variance from sampling.
  profile::Profile stacks;
  // What 1 of kVariance stands for, in the square of the values' unit. It is 0 if the profiles were not sampled,
  // and for repeated runs, whose noise shows between them.
  double variance_unit = 0;
  // Stacks of work repeat, and vary only where a change has moved them. There kVariance holds their work, and this is
  // its sum over all runs.
  int64_t moved_work = 0;
  // Runs are numbered from 0, those of the base first.
  size_t base_runs = 0;
  // By run. A slow call's start counts from the start of its own run.
  std::vector<std::vector<profile::CallStats>> calls;
  std::vector<std::optional<profile::Uncounted>> uncounted;  // by run

  [[nodiscard]] size_t new_runs() const { return calls.size() - base_runs; }
  [[nodiscard]] bool is_repeated() const { return calls.size() > 2; }
  // The sample type of `stacks` that holds a run's values.
  [[nodiscard]] size_t type_of(size_t run) const { return is_repeated() ? kFirstRun + run : run; }
  [[nodiscard]] const std::string& unit() const { return stacks.sample_types[kBase].unit; }
  // Sorts a measure of each run into its side. A run that does not have the measure is left out.
  [[nodiscard]] Runs measure(absl::FunctionRef<std::optional<double>(size_t run)> value_in) const;
};

// Fails if the default sample type of `run` is unlike that of the base's first run.
absl::Status check_comparable(const profile::Profile& first, const profile::Profile& run);

// The first `base_runs` profiles are the base's. Each side has from 1 to kMostRuns.
absl::StatusOr<Comparison> compare(std::vector<profile::Profile> runs, size_t base_runs);

// The share of each run's CPU time in code that does not count its work.
Runs uncounted_shares(const Comparison& comparison);

// Whether chance alone gives such a change one time in twenty or more. Repeated runs are judged against each other,
// and single ones by `variance`, a sum of kVariance. Work is judged by both.
bool is_within_noise(const Comparison& comparison, const Runs& runs, int64_t variance);

}  // namespace nexus::report
