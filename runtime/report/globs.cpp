#include "report/globs.h"

#include <algorithm>

#include "options/glob.h"
#include "options/spelling.h"
#include "profile/namesakes.h"
#include "report/short_name.h"

namespace nexus::report {
namespace {

// A name that holds the text beats one that is few edits away, since users leave out namespaces.
std::string nearest_name(const profile::FrameTable& table, std::string_view glob) {
  std::vector<std::string> names;
  names.reserve(table.names().size());
  for (const std::string& name : table.names()) names.push_back(short_name(name));
  std::ranges::sort(names, {}, &std::string::size);
  const auto holder = std::ranges::find_if(
      names, [&](const std::string& name) { return name.find(glob) != std::string::npos; });
  if (holder != names.end()) return *holder;
  return std::string(options::nearest(glob, std::vector<std::string_view>(names.begin(), names.end())));
}

}  // namespace

bool name_matches(std::string_view glob, std::string_view name) {
  const auto matches = [&](std::string_view text) {
    return glob == text || options::glob_matches(glob, text);
  };
  return matches(name) || matches(short_name(name)) || matches(profile::without_suffix(name));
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
  const std::string nearest = table.names().empty() ? "" : nearest_name(table, glob);
  if (!nearest.empty() && nearest != glob) message += "; the nearest is '" + nearest + "'";
  return absl::NotFoundError(message);
}

}  // namespace nexus::report
