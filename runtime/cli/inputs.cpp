#include "cli/inputs.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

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

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

// What comes from a pipe is copied to a temporary file.
absl::StatusOr<File> open_to_read_twice(const std::string& path) {
  const auto error = [](const char* what) {
    return absl::NotFoundError(absl::StrCat(what, ": ", std::strerror(errno)));
  };
  File input(path == "-" ? fdopen(dup(STDIN_FILENO), "r") : fopen(path.c_str(), "re"), fclose);
  if (input == nullptr) return error("cannot read");
  if (lseek(fileno(input.get()), 0, SEEK_CUR) >= 0) return input;
  File copy(tmpfile(), fclose);
  std::vector<char> bytes(size_t{1} << 16);
  for (size_t size = 1; copy != nullptr && size != 0 && ferror(copy.get()) == 0;) {
    size = fread(bytes.data(), 1, bytes.size(), input.get());
    fwrite(bytes.data(), 1, size, copy.get());
  }
  if (ferror(input.get()) != 0) return error("cannot read");
  if (copy == nullptr || fflush(copy.get()) != 0 || ferror(copy.get()) != 0)
    return error("cannot copy it to a temporary file");
  lseek(fileno(copy.get()), 0, SEEK_SET);
  return copy;
}

// A trace is read a second time for its range, since only the whole tells where it starts and which calls are slowest.
absl::StatusOr<profile::Reading> read_part(const std::string& path, const TimeRange& range,
                                           const CopyTrace& copy) {
  const absl::StatusOr<File> file = open_to_read_twice(path);
  if (!file.ok()) return file.status();
  const int descriptor = fileno(file->get());
  const off_t start = lseek(descriptor, 0, SEEK_CUR);
  absl::StatusOr<profile::Reading> whole = profile::read_descriptor(descriptor);
  if (!whole.ok() || !whole->trace) return whole;
  const absl::StatusOr<profile::Interval> interval = interval_in_trace(range, whole->profile, *whole->trace);
  if (!interval.ok()) return interval.status();
  const absl::StatusOr<profile::SliceWriter*> slices = copy ? copy(whole->profile) : nullptr;
  if (!slices.ok()) return slices.status();
  lseek(descriptor, start, SEEK_SET);
  absl::StatusOr<profile::Reading> part = profile::read_descriptor(descriptor, {*interval, *slices});
  if (part.ok())
    std::erase_if(part->profile.calls, [](const profile::CallStats& each) { return each.calls == 0; });
  return part;
}

absl::StatusOr<profile::Reading> read_whole_or_part(const std::string& path, const TimeRange& range,
                                                    const CopyTrace& copy) {
  const bool is_whole = range.is_whole() && !copy;
  if (is_whole && path != "-") return profile::read_file(path);
  absl::StatusOr<profile::Reading> reading =
      is_whole ? profile::read_descriptor(STDIN_FILENO) : read_part(path, range, copy);
  if (!reading.ok()) return profile::about_file(name_of(path), reading.status());
  return reading;
}

absl::StatusOr<profile::Profile> read_sum(const std::vector<std::string>& paths, const std::string& type,
                                          const TimeRange& range, std::vector<std::string>& notes,
                                          const CopyTrace& copy) {
  if (paths.size() == 1) return read_input(paths[0], type, range, notes, copy);
  // Which call is the slowest shows only in the sum. Until then the range is all of each file.
  TimeRange of_each = range;
  of_each.call.reset();
  profile::Merger merger(paths.size() <= kMostInputsWithThreadIds);
  size_t empty_inputs = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    show_progress(absl::StrCat("reading ", i + 1, " of ", paths.size()));
    const absl::StatusOr<profile::Profile> profile = read_input(paths[i], type, of_each, notes, copy);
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
                                            const TimeRange& range, std::vector<std::string>& notes,
                                            const CopyTrace& copy) {
  absl::StatusOr<profile::Reading> reading = read_whole_or_part(path, range, copy);
  if (!reading.ok()) return reading.status();
  absl::Status chosen = type.empty() ? absl::OkStatus() : choose_type(reading->profile, type);
  if (chosen.ok() && !reading->trace) chosen = apply_range(range, reading->profile, notes);
  if (!chosen.ok()) return profile::about_file(name_of(path), chosen);
  if (const profile::SkippedLines skipped = reading->skipped; skipped.count != 0) {
    notes.push_back(absl::StrCat(name_of(path), ": skipped ", skipped.count,
                                 skipped.count == 1 ? " line (line " : " lines (the first is line ",
                                 skipped.first, ")"));
  }
  return std::move(reading->profile);
}

absl::StatusOr<profile::Profile> read_inputs(const std::vector<std::string>& paths, const std::string& type,
                                             const TimeRange& range, const CopyTrace& copy) {
  // An error stands alone, so the notes wait until all is read.
  std::vector<std::string> notes;
  absl::StatusOr<profile::Profile> profile = read_sum(paths, type, range, notes, copy);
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
