#include "report/diff.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "profile/fractions.h"
#include "profile/frame_table.h"
#include "profile/label_names.h"
#include "profile/memory_types.h"
#include "profile/merger.h"
#include "profile/slow_calls.h"
#include "profile/time_range.h"

namespace nexus::report {
namespace {

using profile::Profile;
using profile::Sample;

// A long stay in the kernel is looked at once and counts as many samples. The rate reached says how often a
// stretch of time was really looked at.
double draws_of(const Profile& profile, const Sample& sample, size_t count_type) {
  const double count = std::abs(static_cast<double>(sample.values[count_type]));
  const auto time = std::ranges::find(profile.sample_types, "nanoseconds", &profile::ValueType::unit);
  if (!profile.sampling || profile.sampling->rate_hz == 0 || time == profile.sample_types.end()) return count;
  const double seconds =
      std::abs(static_cast<double>(sample.values[time - profile.sample_types.begin()])) / 1e9;
  return std::min(count, seconds * static_cast<double>(profile.sampling->rate_hz));
}

// Samples arrive like a Poisson process: n of weight w have the variance n * w * w.
double variance_of(const Profile& profile, const Sample& sample, size_t count_type) {
  const auto value = static_cast<double>(sample.values[profile.default_type]);
  return value * value / std::max(1.0, draws_of(profile, sample, count_type));
}

double total_variance(const Profile& profile, size_t count_type) {
  double total = 0;
  for (const Sample& sample : profile.samples) total += variance_of(profile, sample, count_type);
  return total;
}

// Turns the profile's default value into a value of its side, a variance and, if there are more types, of its run.
void spread_values(Profile& profile, const Comparison& comparison, size_t run) {
  const std::optional<size_t> count_type = count_type_of_default(profile);
  const size_t types =
      comparison.is_repeated() ? comparison.type_of(comparison.calls.size()) : Comparison::kFirstRun;
  for (Sample& sample : profile.samples) {
    std::vector<int64_t> values(types);
    values[run < comparison.base_runs ? Comparison::kBase : Comparison::kNew] =
        values[comparison.type_of(run)] = sample.values[profile.default_type];
    if (count_type && comparison.variance_unit != 0) {
      values[Comparison::kVariance] =
          std::llround(variance_of(profile, sample, *count_type) / comparison.variance_unit);
    }
    sample.values = std::move(values);
  }
  const profile::ValueType type = profile.sample_types[profile.default_type];
  profile.sample_types.assign(types, type);
  profile.sample_types[Comparison::kVariance] = {.type = "variance", .unit = ""};
  profile.default_type = Comparison::kNew;
  profile.sampling.reset();
  // Two runs share no axis of time.
  drop_times(profile);
}

double variance_unit_of(const Profile& base, const Profile& changed) {
  const std::optional<size_t> base_counts = count_type_of_default(base);
  const std::optional<size_t> new_counts = count_type_of_default(changed);
  if (!base_counts || !new_counts) return 0;
  // With this unit the sums are exact both as integers and in a browser.
  return (total_variance(base, *base_counts) + total_variance(changed, *new_counts)) / 0x1p40;
}

// A change moves the stacks of all functions that share a counter with it. So a function whose own work is the same on
// both sides has no part in the noise.
void find_moved_work(Comparison& comparison) {
  const profile::FrameTable table(comparison.stacks);
  const auto leaf_of = [&](const Sample& sample) -> size_t {
    return sample.locations.empty() ? table.names().size() : table.frames_at(sample.locations[0]).back().name;
  };
  std::vector<std::array<double, 2>> own(table.names().size() + 1);
  for (const Sample& sample : comparison.stacks.samples) {
    for (const size_t side : {Comparison::kBase, Comparison::kNew})
      own[leaf_of(sample)][side] += static_cast<double>(sample.values[side]);
  }
  for (Sample& sample : comparison.stacks.samples) {
    const auto [base, changed] = own[leaf_of(sample)];
    if (base * static_cast<double>(comparison.new_runs()) ==
        changed * static_cast<double>(comparison.base_runs))
      continue;
    sample.values[Comparison::kVariance] =
        std::abs(sample.values[Comparison::kBase] + sample.values[Comparison::kNew]);
    comparison.moved_work += sample.values[Comparison::kVariance];
  }
}

// The variance of the change in a part of the moved work, at worst: as if one counter had all of that work. Each stack
// falls in the part or not, and the last one of each side stands for more or less than the work that was left.
double variance_of_work(const Comparison& comparison, int64_t part) {
  // After some work, the probe's stacks are at most the square root of this times that work apart.
  constexpr double kGapSquaredPerUnit = 2048;
  const double per_run =
      static_cast<double>(comparison.moved_work) / static_cast<double>(comparison.calls.size());
  const double gap = std::sqrt(kGapSquaredPerUnit * per_run);
  const double share = static_cast<double>(part) / static_cast<double>(comparison.moved_work);
  return 2 * share * (((1 - share) * per_run * gap) + (gap * gap / 4));
}

std::vector<profile::CallStats> take_calls(Profile& profile) {
  for (profile::CallStats& stats : profile.calls) {
    if (!stats.timing) continue;
    for (profile::SlowCall& call : stats.timing->slowest)
      call.start_ns =
          static_cast<int64_t>(static_cast<uint64_t>(call.start_ns) - static_cast<uint64_t>(profile.time_ns));
  }
  // The slowest calls of two runs have no more in common than their thread ids.
  for (std::vector<profile::Label>& labels : profile.label_sets)
    std::erase_if(labels, [](const profile::Label& label) { return label.key == profile::kCallLabel; });
  return std::exchange(profile.calls, {});
}

// Whole counts become millionths if any run has fractions.
absl::Status use_one_unit(std::vector<Profile>& runs) {
  if (std::ranges::none_of(runs, [](const Profile& run) { return profile::has_fractions(run.sample_types); }))
    return absl::OkStatus();
  absl::Status status;
  for (Profile& run : runs) status.Update(profile::count_in_millionths(run));
  return status;
}

}  // namespace

Runs Comparison::measure(absl::FunctionRef<std::optional<double>(size_t run)> value_in) const {
  Runs runs;
  for (size_t run = 0; run < calls.size(); ++run) {
    if (const std::optional<double> value = value_in(run))
      (run < base_runs ? runs.base : runs.changed).push_back(*value);
  }
  return runs;
}

absl::Status check_comparable(const Profile& first, const Profile& run) {
  const profile::ValueType& base_type = first.sample_types[first.default_type];
  const profile::ValueType& type = run.sample_types[run.default_type];
  if (profile::in_millionths(base_type) == profile::in_millionths(type)) return absl::OkStatus();
  return absl::InvalidArgumentError("its sample type (" + profile::describe_types({type}) +
                                    ") is unlike the base's (" + profile::describe_types({base_type}) + ")");
}

absl::StatusOr<Comparison> compare(std::vector<Profile> runs, size_t base_runs) {
  if (absl::Status status = use_one_unit(runs); !status.ok()) return status;
  Comparison comparison;
  comparison.base_runs = base_runs;
  for (Profile& run : runs) {
    comparison.uncounted.push_back(profile::uncounted_of(run));
    comparison.calls.push_back(take_calls(run));
  }
  if (!comparison.is_repeated()) comparison.variance_unit = variance_unit_of(runs[0], runs[1]);

  profile::Merger merger(/*keep_thread_ids=*/false);
  // The newest run goes first, so that its files and libraries are the ones that are named.
  for (; !runs.empty(); runs.pop_back()) {
    spread_values(runs.back(), comparison, runs.size() - 1);
    if (absl::Status status = merger.add(runs.back()); !status.ok()) return status;
  }
  comparison.stacks = std::move(merger).finish();
  if (comparison.stacks.sample_types[Comparison::kBase] == profile::work_type()) find_moved_work(comparison);
  return comparison;
}

Runs uncounted_shares(const Comparison& comparison) {
  return comparison.measure([&](size_t run) {
    const std::optional<profile::Uncounted>& uncounted = comparison.uncounted[run];
    return uncounted ? std::optional(uncounted->share) : std::nullopt;
  });
}

bool is_within_noise(const Comparison& comparison, const Runs& runs, int64_t variance) {
  constexpr double kDeviations = 1.96;
  if (comparison.moved_work != 0 &&
      std::abs(change_of(runs)) <= kDeviations * std::sqrt(variance_of_work(comparison, variance)))
    return true;
  if (comparison.is_repeated()) return differ_by_chance(runs);
  const double deviation = std::sqrt(static_cast<double>(variance) * comparison.variance_unit);
  return comparison.variance_unit != 0 && std::abs(runs.changed[0] - runs.base[0]) <= kDeviations * deviation;
}

}  // namespace nexus::report
