// The recordings behind a process's files: one for each file that its functions name, and one for `nexus run`.
#pragma once

#include "collector/recording/call_totals.h"
#include "collector/recording/recorder.h"
#include "collector/sinks/file_sink.h"

namespace nexus::collector {

class FileRecordings {
 public:
  FileRecordings(Host& host, Recorder& recorder, FileSink& sink)
      : host_(host), recorder_(recorder), sink_(sink), totals_(host) {}

  // Opens the files of the functions that are new. This must come before the recorder gets their samples.
  void open_new();
  // Hands the sink each file that has changed. The time of an open call is a change only if `open_calls_age`.
  void write(bool open_calls_age, FileSink::Ending ending);

 private:
  struct File {
    Recording* recording;
    FileSink::File* output;
    uint64_t opened_ns;     // by the clock of the samples
    int64_t clock_lead_ns;  // of that clock over CLOCK_MONOTONIC
  };
  Recording& recording_for(const std::string& pattern, bool is_internal);
  Coverage coverage_of(const File& file, int64_t epoch_offset_ns);
  std::vector<profile::Interval> slow_calls_of(const Recording& recording);

  Host& host_;
  Recorder& recorder_;
  FileSink& sink_;
  CallTotals totals_;
  absl::flat_hash_set<const Function*> changed_;  // whose totals have changed since the last write
  size_t known_functions_ = 0;
  std::string run_file_;
  std::vector<File> files_;
  absl::flat_hash_map<std::string, Recording*> by_pattern_;
  absl::flat_hash_map<std::string, Recording*> by_path_;
};

}  // namespace nexus::collector
