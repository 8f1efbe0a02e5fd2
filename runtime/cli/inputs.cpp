#include "cli/inputs.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "profile/merger.h"
#include "profile/read_file.h"

namespace nexus::cli {
namespace {

constexpr size_t kMostInputsWithThreadIds = 32;

std::string name_of(const std::string& path) { return path == "-" ? "standard input" : path; }

absl::Status choose_type(profile::Profile& profile, const std::string& type) {
  for (size_t index = 0; index < profile.sample_types.size(); ++index) {
    if (profile.sample_types[index].type != type) continue;
    profile.default_type = index;
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("no sample type '" + type + "' among " +
                                    profile::describe_types(profile.sample_types));
}

absl::StatusOr<profile::Profile> read_sum(const std::vector<std::string>& paths, const std::string& type,
                                          const TimeRange& range, std::vector<std::string>& notes) {
  if (paths.size() == 1) return read_input(paths[0], type, range, notes);
  // Which call is the slowest shows only in the sum. Until then the range is all of each file.
  TimeRange of_each = range;
  of_each.call.reset();
  profile::Merger merger(paths.size() <= kMostInputsWithThreadIds);
  size_t empty_inputs = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    show_progress(absl::StrCat("reading ", i + 1, " of ", paths.size()));
    const absl::StatusOr<profile::Profile> profile = read_input(paths[i], type, of_each, notes);
    // A process without samples writes an empty .folded. If all inputs are empty, the last is the error.
    if (profile::is_empty_input(profile.status()) && ++empty_inputs < paths.size()) {
      notes.push_back(name_of(paths[i]) + ": skipped, since it is empty");
      continue;
    }
    if (!profile.ok()) return profile.status();
    absl::Status status = range.call ? check_has_times(*profile) : absl::OkStatus();
    if (status.ok()) status = merger.add(*profile);
    if (!status.ok()) return profile::about_file(name_of(paths[i]), status);
  }
  show_progress("");
  profile::Profile sum = std::move(merger).finish();
  const absl::Status status = range.call ? apply_range(range, sum, notes) : absl::OkStatus();
  if (!status.ok()) return profile::about_file(describe_inputs(paths), status);
  return sum;
}

}  // namespace

absl::StatusOr<profile::Profile> read_input(const std::string& path, const std::string& type,
                                            const TimeRange& range, std::vector<std::string>& notes) {
  absl::StatusOr<profile::Reading> reading =
      path == "-" ? profile::read_descriptor(STDIN_FILENO) : profile::read_file(path);
  if (!reading.ok())
    return path == "-" ? profile::about_file(name_of(path), reading.status()) : reading.status();
  absl::Status chosen = type.empty() ? absl::OkStatus() : choose_type(reading->profile, type);
  if (chosen.ok()) chosen = apply_range(range, reading->profile, notes);
  if (!chosen.ok()) return profile::about_file(name_of(path), chosen);
  if (const profile::SkippedLines skipped = reading->skipped; skipped.count != 0) {
    notes.push_back(absl::StrCat(name_of(path), ": skipped ", skipped.count,
                                 skipped.count == 1 ? " line (line " : " lines (the first is line ",
                                 skipped.first, ")"));
  }
  return std::move(reading->profile);
}

absl::StatusOr<profile::Profile> read_inputs(const std::vector<std::string>& paths, const std::string& type,
                                             const TimeRange& range) {
  // An error stands alone, so the notes wait until all is read.
  std::vector<std::string> notes;
  absl::StatusOr<profile::Profile> profile = read_sum(paths, type, range, notes);
  if (profile.ok()) std::for_each(notes.begin(), notes.end(), note);
  return profile;
}

std::string describe_inputs(const std::vector<std::string>& paths) {
  const std::string first = name_of(std::string(base::file_name(paths[0])));
  return paths.size() == 1 ? first : absl::StrCat(first, " and ", paths.size() - 1, " more");
}

Option inputs_option(std::vector<std::string>& paths) {
  return {"IN", "FILE", "pprof, folded stacks or a trace; - is stdin; several are summed", &paths, true};
}

}  // namespace nexus::cli
