// Splits text into lines and reads it as a trace log if any line is an event, else as folded stacks.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "profile/folded_reader.h"
#include "profile/reading.h"
#include "profile/trace_log_reader.h"

namespace nexus::profile {

class TextReader {
 public:
  explicit TextReader(const TracePart& part = {}) : trace_(part) {}
  // Takes the next piece of the text, which may end in the middle of a line.
  absl::Status feed(std::string_view text);
  absl::StatusOr<Reading> finish();

 private:
  void read_lines(std::string_view text, bool ended);
  void read_line(std::string_view line, bool ended);

  std::string unfinished_;
  uint64_t line_number_ = 0;
  bool blank_ = true;
  bool binary_ = false;
  bool timed_events_ = false;
  bool untimed_events_ = false;
  FoldedReader folded_;
  TraceLogReader trace_;
  SkippedLines skipped_in_trace_;
};

}  // namespace nexus::profile
