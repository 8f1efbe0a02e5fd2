#include "collector/sinks/slow_call_samples.h"

#include <algorithm>
#include <set>
#include <utility>

#include "profile/slow_calls.h"

namespace nexus::collector {
namespace {

// By a call's id. 1 is the slowest call of its function.
std::map<uint64_t, int64_t> ranks_of(const std::vector<profile::CallStats>& calls) {
  std::map<uint64_t, int64_t> ranks;
  for (const profile::CallStats& stats : calls) {
    if (!stats.timing) continue;
    for (int64_t rank = 0; const profile::SlowCall& call : stats.timing->slowest)
      ranks.emplace(call.id, ++rank);
  }
  return ranks;
}

// Moves `part` out of a sample into a new one, which has the same stack and labels.
profile::Sample split_off(profile::Sample& whole, const Values& part) {
  profile::Sample sample = whole;
  for (size_t type = 0; type < whole.values.size(); ++type) {
    sample.values[type] = static_cast<int64_t>(
        std::min(type < part.size() ? part[type] : 0, static_cast<uint64_t>(whole.values[type])));
    whole.values[type] -= sample.values[type];
  }
  return sample;
}

}  // namespace

void SlowCallSamples::add(uint64_t call, size_t sample, const Values& values) {
  add_values(calls_[call].parts[sample], values);
}

void SlowCallSamples::withdraw(uint64_t call, size_t sample, const Values& values) {
  has_withdrawn_ = true;
  if (const auto found = calls_.find(call); found != calls_.end())
    subtract_values(found->second.parts[sample], values);
}

void SlowCallSamples::drop_types_from(size_t type) {
  for (auto& [id, call] : calls_) {
    for (auto& [sample, part] : call.parts) part.resize(std::min(part.size(), type));
  }
}

void SlowCallSamples::forget_others(const std::vector<profile::CallStats>& calls,
                                    std::span<const uint64_t> open_calls) {
  const std::map<uint64_t, int64_t> ranks = ranks_of(calls);
  const std::set<uint64_t> open(open_calls.begin(), open_calls.end());
  for (auto call = calls_.begin(); call != calls_.end();) {
    const bool is_missing = !ranks.contains(call->first) && !open.contains(call->first);
    // A call that ended while its tally was being read is in neither list, but only once.
    const bool was_missing = std::exchange(call->second.was_missing, is_missing);
    call = is_missing && was_missing ? calls_.erase(call) : std::next(call);
  }
}

std::optional<profile::Profile> SlowCallSamples::label(const profile::Profile& profile) const {
  std::optional<profile::Profile> labelled;
  if (has_withdrawn_) labelled = profile;
  for (const auto& [id, rank] : ranks_of(profile.calls)) {
    const auto call = calls_.find(id);
    if (call == calls_.end()) continue;
    if (!labelled) labelled = profile;
    std::map<uint32_t, uint32_t> label_sets;
    for (const auto& [index, part] : call->second.parts) {
      profile::Sample sample = split_off(labelled->samples[index], part);
      const auto [entry, is_new] = label_sets.try_emplace(sample.label_set, labelled->label_sets.size());
      if (is_new) {
        labelled->label_sets.push_back(profile.label_sets[sample.label_set]);
        labelled->label_sets.back().push_back({std::string(profile::kCallLabel), {}, rank, {}});
      }
      sample.label_set = entry->second;
      labelled->samples.push_back(std::move(sample));
    }
  }
  if (!labelled) return labelled;
  std::erase_if(labelled->samples, [](const profile::Sample& sample) {
    return std::ranges::all_of(sample.values, [](int64_t value) { return value == 0; });
  });
  return labelled;
}

}  // namespace nexus::collector
