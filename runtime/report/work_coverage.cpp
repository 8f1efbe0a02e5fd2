#include "report/work_coverage.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>

#include "profile/frame_table.h"
#include "profile/label_names.h"
#include "profile/memory_types.h"
#include "report/globs.h"
#include "report/short_name.h"
#include "report/summary.h"

namespace nexus::report {
namespace {

using profile::Profile;
using profile::Sample;

// A sample is a function's if it is labelled so, or has it in its stack. A file's only function has them all.
void keep_samples_of(Profile& run, const std::string& glob) {
  std::set<std::string_view> checked;
  for (const profile::CallStats& stats : run.calls) {
    if (name_matches(glob, stats.function)) checked.insert(stats.function);
  }
  if (checked.size() == run.calls.size()) return;
  const profile::FrameTable table(run);
  std::vector<uint32_t> stack;
  std::erase_if(run.samples, [&](const Sample& sample) {
    const profile::Label* label = find_label(run.label_sets[sample.label_set], "function");
    table.names_of(sample, stack);
    return (label == nullptr || !checked.contains(label->text)) &&
           std::ranges::none_of(stack, [&](uint32_t name) { return checked.contains(table.names()[name]); });
  });
}

// The runtime takes most of the time of a very short profiled function, and is no part of the program.
void drop_time_of_nexus(Profile& run) {
  constexpr std::string_view kEntries[] = {"nexus_profile_", "nexus_trace_",     "nexus_put_",
                                           "nexus_context_", "nexus_coroutine_", "nexus_work_"};
  const profile::FrameTable table(run);
  std::vector<bool> is_entry;
  for (const std::string& name : table.names())
    is_entry.push_back(
        std::ranges::any_of(kEntries, [&](std::string_view start) { return name.starts_with(start); }));
  std::vector<uint32_t> stack;
  std::erase_if(run.samples, [&](const Sample& sample) {
    table.names_of(sample, stack);
    return std::ranges::any_of(stack, [&](uint32_t name) { return is_entry[name]; });
  });
}

double running_ns(const Profile& run, const Sample& sample) {
  std::optional<size_t> time = find_type(run, "cpu");
  if (!time) time = find_type(run, "wall");
  return !time || is_blocked(run.label_sets[sample.label_set]) ? 0
                                                               : static_cast<double>(sample.values[*time]);
}

// The user's own functions that most of the uncounted time is in, or that call the system's code which has it.
std::string name_uncounted_functions(const Profile& run) {
  constexpr size_t kMostFunctions = 3;
  const profile::FrameTable table(run);
  std::map<std::string, double> times;
  std::vector<uint32_t> stack;
  for (const Sample& sample : run.samples) {
    if (find_label(run.label_sets[sample.label_set], profile::kUncountedLabel) == nullptr) continue;
    table.frames_of(sample, stack);
    const auto own = std::find_if(stack.rbegin(), stack.rend(), [&](uint32_t frame) {
      return table.frames()[frame].origin == profile::Origin::Own;
    });
    if (own != stack.rend())
      times[short_name(table.names()[table.frames()[*own].name])] += running_ns(run, sample);
  }
  std::vector<std::string> names;
  for (; !times.empty() && names.size() < kMostFunctions; times.erase(names.back()))
    names.push_back(std::ranges::max_element(times, {}, [](const auto& each) { return each.second; })->first);
  return names.empty() ? "" : ", in or below " + absl::StrJoin(names, ", ");
}

// Samples of time vary with the machine's load, so the work, which does not, must say the same.
bool covers_nothing(const Profile& run, double uncounted_share) {
  constexpr double kLeastShare = 0.98;
  constexpr double kLeastSamples = 20;
  // A unit usually takes less than 1 ns.
  constexpr double kMostNsPerUnit = 20;
  const size_t work_type = find_type(run, profile::kWork).value_or(0);
  double ns = 0;
  double work = 0;
  for (const Sample& sample : run.samples) {
    work += static_cast<double>(sample.values[work_type]);
    // What other threads do meanwhile may be no part of the check.
    const profile::Label* scope = find_label(run.label_sets[sample.label_set], "scope");
    if (scope == nullptr || scope->text != "other") ns += running_ns(run, sample);
  }
  const double samples = run.sampling ? ns / 1e9 * static_cast<double>(run.sampling->rate_hz) : 0;
  return uncounted_share >= kLeastShare && samples >= kLeastSamples && work * kMostNsPerUnit < ns;
}

}  // namespace

absl::StatusOr<std::optional<CoverageGap>> check_work_coverage(const Profile& run,
                                                               const std::optional<std::string>& glob) {
  constexpr double kLargeShare = 0.5;
  Profile checked = run;
  drop_time_of_nexus(checked);
  if (glob) keep_samples_of(checked, *glob);
  const std::optional<profile::Uncounted> uncounted = uncounted_of(checked);
  if (!uncounted || uncounted->share <= kLargeShare) return std::nullopt;
  const std::string cause = absl::StrCat("code that does not count took ", describe_uncounted(uncounted),
                                         name_uncounted_functions(checked),
                                         "; if that code is yours, build it with nexus_instrument(TARGET "
                                         "COUNT) or nexus flags --count, or else limit "
                                         "a time such as p50");
  if (covers_nothing(checked, uncounted->share))
    return absl::FailedPreconditionError("--fail-above work would check almost nothing, since " + cause);
  return CoverageGap{.share = uncounted->share, .message = "--fail-above work misses much, since " + cause};
}

}  // namespace nexus::report
