#include "cli/label_keys.h"

#include <algorithm>
#include <utility>

namespace nexus::cli {

std::string meant_key(const std::string& key, const profile::Profile& profile,
                      std::span<const profile::CallStats> calls, std::vector<std::string>& notes) {
  const auto exists = [&](const std::string& name) {
    return std::ranges::any_of(calls, [&](const auto& stats) { return stats.by_label.contains(name); }) ||
           std::ranges::any_of(profile.label_sets,
                               [&](const auto& labels) { return find_label(labels, name) != nullptr; });
  };
  std::string users = "user." + key;
  if (!exists(users)) return key;
  if (!exists(key)) return users;
  std::string line = "'" + key + "' is Nexus's own label; the program's is '" + users + "'";
  if (std::ranges::find(notes, line) == notes.end()) notes.push_back(std::move(line));
  return key;
}

report::Filter with_meant_keys(report::Filter filter, const profile::Profile& profile,
                               std::vector<std::string>& notes) {
  for (const auto& [key, values] : std::exchange(filter.labels, {})) {
    std::vector<std::string>& all = filter.labels[meant_key(key, profile, profile.calls, notes)];
    all.insert(all.end(), values.begin(), values.end());
  }
  return filter;
}

}  // namespace nexus::cli
