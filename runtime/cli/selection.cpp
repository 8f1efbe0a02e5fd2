#include "cli/selection.h"

#include <filesystem>

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/label_keys.h"

namespace nexus::cli {

std::vector<Option> with_selection(std::vector<Option> options, Selection& selection) {
  const auto repeatable = [](const char* name, const char* value, const char* help,
                             std::vector<std::string>& all) {
    return Option{.names = name, .value_name = value, .help = help, .target = &all, .one_at_a_time = true};
  };
  options.insert(
      options.end(),
      {{"--type", "NAME", "Use this sample type instead of the profile's default", &selection.type},
       repeatable("--focus", "GLOB", "Keep the samples that have such a function", selection.focus),
       repeatable("--hide", "GLOB", "Give the time of such functions to their callers", selection.hide),
       repeatable("--label", "KEY=VALUE", "Keep the samples with this label", selection.labels),
       {"--from", "D", "Keep what happened from this long after the file's start, as in 2.5s",
        &selection.range.from},
       {"--to", "D", "Keep what happened until this long after the file's start", &selection.range.to},
       {"--during", "N", "Keep what happened during the Nth slowest call", &selection.range.during}});
  return options;
}

absl::StatusOr<TimeRange> range_of(const Selection& selection) {
  absl::StatusOr<TimeRange> range = parse_range(selection.range);
  if (!range.ok()) return range;
  range->filter = {.focus = selection.focus, .hide = selection.hide, .labels = {}};
  for (const std::string& label : selection.labels) {
    const size_t equals = label.find('=');
    if (equals == 0 || equals == std::string::npos)
      return absl::InvalidArgumentError("--label: expected KEY=VALUE, such as thread=main, not '" + label +
                                        "'");
    range->filter.labels[label.substr(0, equals)].push_back(label.substr(equals + 1));
  }
  return range;
}

absl::StatusOr<profile::Profile> read_selected(const std::vector<std::string>& paths,
                                               const Selection& selection, const CopyTrace& copy) {
  const absl::StatusOr<TimeRange> range = range_of(selection);
  if (!range.ok()) return range.status();
  absl::StatusOr<profile::Profile> profile = read_inputs(paths, selection.type, *range, copy);
  if (!profile.ok()) return profile;
  if (!range->is_whole() && profile->samples.empty()) note(range->text + " matches nothing");
  std::vector<std::string> notes;
  for (const std::string& part : apply_filter(with_meant_keys(range->filter, *profile, notes), *profile))
    notes.push_back(part + " matches nothing");
  for (const std::string& line : notes) note(line);
  return profile;
}

Option mine_option(bool& mine) {
  return {"--mine", "", "Give the time in system libraries and headers to your code that calls them", &mine};
}

Option source_folder_option(std::string& folder) {
  return {"--source-dir", "DIR", "Look here first for the source files", &folder};
}

Option no_source_option(bool& is_left_out) {
  return {"--no-source", "", "Keep the source text out of a page", &is_left_out};
}

absl::Status check_source_folder(const std::string& folder) {
  if (std::error_code ignored; folder.empty() || std::filesystem::is_directory(folder, ignored))
    return absl::OkStatus();
  return absl::InvalidArgumentError("--source-dir: " + folder + " is not a folder");
}

}  // namespace nexus::cli
