#include "report/filter_calls.h"

#include <algorithm>

#include "profile/slow_calls.h"
#include "report/globs.h"

namespace nexus::report {
namespace {

using profile::CallStats;

// Absent if none of the function's calls has such a value.
std::optional<CallStats> calls_with(const CallStats& all, const std::string& key,
                                    const std::vector<std::string>& globs) {
  const auto values = all.by_label.find(key);
  if (values == all.by_label.end()) return std::nullopt;
  const auto is_wanted = [&](const std::string& value) {
    return std::ranges::any_of(globs, [&](const std::string& glob) { return name_matches(glob, value); });
  };
  profile::CallsByValue wanted = values->second;
  std::erase_if(wanted, [&](const auto& entry) { return !is_wanted(entry.first); });
  if (wanted.empty()) return std::nullopt;
  profile::CallGroup sum = wanted.begin()->second;
  for (auto more = std::next(wanted.begin()); more != wanted.end(); ++more) add_calls(sum, more->second);
  if (sum.calls == all.calls) return all;
  if (sum.timing && all.timing) {
    std::ranges::copy_if(all.timing->slowest, std::back_inserter(sum.timing->slowest),
                         [&](const profile::SlowCall& call) {
                           const auto label = call.labels.find(key);
                           return label != call.labels.end() && is_wanted(label->second);
                         });
  }
  return CallStats{.function = all.function,
                   .calls = sum.calls,
                   .kept = sum.kept,
                   .timing = std::move(sum.timing),
                   .by_label = {{key, std::move(wanted)}},
                   .work = sum.work};
}

}  // namespace

void keep_labelled_calls(const Filter& filter, profile::Profile& profile) {
  auto labels = filter.labels;
  std::erase_if(labels, [&](const auto& label) {
    return std::ranges::none_of(profile.calls,
                                [&](const CallStats& stats) { return stats.by_label.contains(label.first); });
  });
  if (labels.empty()) return;
  std::vector<CallStats> kept;
  for (const CallStats& all : profile.calls) {
    std::optional<CallStats> some = all;
    for (const auto& [key, globs] : labels) some = some ? calls_with(*some, key, globs) : std::nullopt;
    if (some) kept.push_back(*std::move(some));
  }
  for (std::vector<profile::Label>& set : profile.label_sets) label_call_by_start(set, profile.calls, kept);
  profile.calls = std::move(kept);
  rank_slow_calls(profile);
}

}  // namespace nexus::report
