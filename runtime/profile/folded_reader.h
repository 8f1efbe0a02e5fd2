#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <string_view>

#include "profile/named_locations.h"
#include "profile/reading.h"
#include "profile/sample_sums.h"

namespace nexus::profile {

class FoldedReader {
 public:
  // `line` is trimmed and not empty. An error is kept for finish(), since the file may be of another kind.
  void read_line(std::string_view line, uint64_t number);
  // NotFound if the text is not folded stacks.
  absl::StatusOr<Reading> finish();

 private:
  struct Doubtful {
    int64_t count = 0;
    SkippedLines lines;
  };
  void add_stack(std::string_view stack, int64_t count);
  void settle_doubtful_lines();

  absl::Status status_;
  MemoryBudget budget_;
  MagnitudeSum sum_;
  NamedLocations locations_;
  SampleSums samples_;
  Sample sample_;
  SkippedLines skipped_;
  // Lines that read like a message. They count if their first frame turns up in another stack, or if the file
  // has nothing else.
  std::map<std::string, Doubtful> doubtful_;
  uint64_t stacks_ = 0;
  uint64_t deep_stacks_ = 0;  // of more than one frame
  uint64_t stacks_with_two_counts_ = 0;
};

}  // namespace nexus::profile
