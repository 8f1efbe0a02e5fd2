#include "report/globs.h"

#include <algorithm>

#include "options/glob.h"
#include "options/spelling.h"
#include "profile/label_names.h"
#include "profile/namesakes.h"
#include "report/short_name.h"

namespace nexus::report {
namespace {

std::string nearest_name(const profile::FrameTable& table, std::string_view glob) {
  std::vector<std::string> names(table.names().size());
  std::ranges::transform(table.names(), names.begin(),
                         [](const std::string& name) { return short_name(name); });
  options::NearestName nearest(glob);
  for (const std::string& name : names) nearest.offer(name);
  return std::string(nearest.name());
}

}  // namespace

bool name_matches(std::string_view glob, std::string_view name) {
  const auto matches = [&](std::string_view text) {
    return glob == text || options::glob_matches(glob, text);
  };
  return matches(name) || matches(short_name(name)) || matches(profile::without_suffix(name));
}

bool label_matches(std::string_view key, std::string_view glob, std::string_view value) {
  if (key == "function" || key == profile::kLockLabel) return name_matches(glob, value);
  return glob == value || options::glob_matches(glob, value);
}

std::vector<bool> matching_names(const profile::FrameTable& table, std::string_view glob) {
  std::vector<bool> matches(table.names().size());
  std::vector<bool> seen(matches.size());
  for (const profile::Frame& frame : table.frames()) {
    if (seen[frame.name]) continue;
    seen[frame.name] = true;
    const std::string& shown = table.names()[frame.name];
    const std::string& shared = frame.function != nullptr ? name_of(*frame.function) : shown;
    matches[frame.name] = name_matches(glob, shown) || (shared != shown && name_matches(glob, shared));
  }
  return matches;
}

absl::Status no_function_matches(const profile::FrameTable& table, std::string_view glob) {
  std::string message = "no function with samples matches '" + std::string(glob) + "'";
  const std::string nearest = nearest_name(table, glob);
  if (!nearest.empty() && nearest != glob) message += "; the nearest is '" + nearest + "'";
  return absl::NotFoundError(message);
}

}  // namespace nexus::report
