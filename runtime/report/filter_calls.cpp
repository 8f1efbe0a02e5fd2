#include "report/filter_calls.h"

#include <algorithm>

#include "profile/label_names.h"
#include "profile/slow_calls.h"
#include "report/globs.h"

namespace nexus::report {
namespace {

using profile::CallStats;
using profile::is_own_label;

bool is_wanted(const Filter& filter, const std::string& key, const std::string& value) {
  return std::ranges::any_of(filter.labels.at(key),
                             [&](const std::string& glob) { return label_matches(key, glob, value); });
}

// Absent if none of the function's calls has a wanted value of the key.
std::optional<CallStats> calls_with(const Filter& filter, const std::string& key, const CallStats& all) {
  const auto values = all.by_label.find(key);
  if (values == all.by_label.end()) return std::nullopt;
  profile::CallsByValue wanted = values->second;
  std::erase_if(wanted, [&](const auto& entry) { return !is_wanted(filter, key, entry.first); });
  if (wanted.empty()) return std::nullopt;
  profile::CallGroup sum = wanted.begin()->second;
  for (auto more = std::next(wanted.begin()); more != wanted.end(); ++more) add_calls(sum, more->second);
  if (sum.timing && all.timing) {
    std::ranges::copy_if(all.timing->slowest, std::back_inserter(sum.timing->slowest),
                         [&](const profile::SlowCall& call) { return has_labels(filter, call); });
  }
  return CallStats{.function = all.function,
                   .calls = sum.calls,
                   .kept = sum.kept,
                   .timing = std::move(sum.timing),
                   .by_label = {{key, std::move(wanted)}},
                   .work = sum.work};
}

std::optional<CallStats> labelled_calls(const Filter& filter, const CallStats& all) {
  std::optional<CallStats> fewer;
  for (const auto& [key, globs] : filter.labels) {
    if (is_own_label(key)) continue;
    std::optional<CallStats> some = calls_with(filter, key, all);
    if (some && some->calls == all.calls) continue;
    if (!some || fewer) return std::nullopt;
    fewer = std::move(some);
  }
  return fewer.value_or(all);
}

}  // namespace

bool has_labels(const Filter& filter, const profile::SlowCall& call) {
  return std::ranges::all_of(filter.labels, [&](const auto& wanted) {
    const auto label = call.labels.find(wanted.first);
    return is_own_label(wanted.first) ||
           (label != call.labels.end() && is_wanted(filter, label->first, label->second));
  });
}

void keep_labelled_calls(const Filter& filter, profile::Profile& profile) {
  if (std::ranges::all_of(filter.labels, [](const auto& wanted) { return is_own_label(wanted.first); }))
    return;
  if (profile.timeline) {
    std::erase_if(profile.timeline->calls_in_range,
                  [&](const profile::RankedCall& ranked) { return !has_labels(filter, ranked.call); });
  }
  std::vector<CallStats> kept;
  for (const CallStats& all : profile.calls) {
    if (std::optional<CallStats> some = labelled_calls(filter, all)) kept.push_back(*std::move(some));
  }
  for (std::vector<profile::Label>& set : profile.label_sets) label_call_by_start(set, profile.calls, kept);
  profile.calls = std::move(kept);
  rank_slow_calls(profile);
}

}  // namespace nexus::report
