#include "collector/session/file_recordings.h"

#include <absl/strings/str_cat.h>

#include <filesystem>

#include "collector/system/file_pattern.h"
#include "profile/time_range.h"

namespace nexus::collector {

Recording& FileRecordings::recording_for(const std::string& pattern, bool is_internal) {
  // Thousands of functions may name one file, and resolving its links takes system calls.
  Recording*& known = by_pattern_[pattern];
  if (known != nullptr) return *known;
  const std::string path = is_internal ? pattern : expand_pattern(pattern, host_.setup.pid);
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  Recording*& recording = by_path_[error ? path : real.string()];
  if (recording == nullptr) {
    FileSink::File& output = sink_.add(pattern, is_internal);
    recording = &recorder_.open(
        Selection(), 0, [this, &output](Snapshot snapshot) { sink_.write(output, std::move(snapshot)); });
    recording->keep_detail_in([this, recording] {
      changed_.merge(totals_.refresh(true));
      return slow_calls_of(*recording);
    });
    const uint64_t now_ns = host_.clock.now_ns();
    files_.push_back({recording, &output, now_ns, static_cast<int64_t>(now_ns - base::now_ns())});
  }
  return *(known = recording);
}

void FileRecordings::open_new() {
  for (; known_functions_ < host_.functions.profiled.size(); ++known_functions_) {
    const Function& function = host_.functions.profiled[known_functions_];
    if (!function.file.empty()) recorder_.route(function, recording_for(function.file, false));
    const std::string folder = host_.setup.run_folder;
    if (folder.empty()) continue;
    // An id alone may come twice: after a while, or in another namespace.
    if (run_file_.empty()) run_file_ = absl::StrCat(folder, "/", base::now_ns(), "-", host_.setup.pid, ".pb");
    recorder_.route(function, recording_for(run_file_, true));
  }
}

// The times are by the clock of the samples.
std::vector<profile::Interval> FileRecordings::slow_calls_of(const Recording& recording) {
  std::vector<profile::Interval> intervals;
  for (const Function* function : recording.selection().functions()) {
    const std::optional<profile::Timing>& timing = totals_.of(*function).timing;
    if (!timing) continue;
    for (const profile::SlowCall& call : timing->slowest) intervals.push_back(interval_of(call));
  }
  return intervals;
}

// A file covers the part of the window that lies after its first call.
Coverage FileRecordings::coverage_of(const File& file, int64_t epoch_offset_ns) {
  const wire::Header& header = host_.memory.header();
  const auto by_clock = [&](uint64_t ns) {
    return static_cast<int64_t>(std::min<uint64_t>(ns, profile::kLatestTimeNs)) + file.clock_lead_ns;
  };
  // The collector may hear of a function some time after its first call.
  auto first_ns = static_cast<int64_t>(std::min(file.opened_ns, file.recording->first_ns()));
  for (const profile::Interval& call : slow_calls_of(*file.recording))
    first_ns = std::min(first_ns, call.start_ns);
  const auto now_ns = static_cast<int64_t>(host_.clock.now_ns());
  const int64_t start_ns = std::min(std::max(by_clock(header.window_start_ns.load()), first_ns), now_ns);
  const int64_t end_ns = std::clamp(by_clock(header.window_end_ns.load()), start_ns, now_ns);
  Coverage coverage{.start_ns = start_ns + epoch_offset_ns,
                    .duration_ns = end_ns - start_ns,
                    .epoch_offset_ns = epoch_offset_ns};
  for (const Function* function : file.recording->selection().functions()) {
    if (auto& timing = coverage.calls.emplace_back(function, totals_.of(*function)).second.timing) {
      for (profile::SlowCall& call : timing->slowest) call.start_ns += epoch_offset_ns;
    }
    if (function->info.slower_than_ns != 0)
      std::ranges::copy(totals_.open_calls(*function), std::back_inserter(coverage.open_calls));
  }
  return coverage;
}

void FileRecordings::write(bool open_calls_age, FileSink::Ending ending) {
  changed_.merge(totals_.refresh(open_calls_age));
  const absl::flat_hash_set<const Function*> changed = std::exchange(changed_, {});
  const int64_t epoch_offset_ns = host_.clock.epoch_offset_ns();
  for (const File& file : files_) {
    const std::vector<const Function*>& functions = file.recording->selection().functions();
    if (std::ranges::all_of(functions, [&](const Function* each) { return totals_.of(*each).calls == 0; }))
      continue;
    if (file.recording->take_has_changed() ||
        std::ranges::any_of(functions, [&](const Function* each) { return changed.contains(each); })) {
      file.recording->deliver(coverage_of(file, epoch_offset_ns));
    } else if (ending.summarises) {
      sink_.set_remarks(*file.output, file.recording->remarks());
    }
  }
  sink_.end_write(std::move(ending));
}

}  // namespace nexus::collector
