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
  struct Count {
    int64_t whole = 0;
    int64_t millionths = 0;
  };
  struct Doubtful {
    Count count;
    SkippedLines lines;
  };
  static std::optional<Count> parse_count(std::string_view word);
  void add_stack(std::string_view stack, Count count);
  void note_spelling(std::string_view count, uint64_t line_number);
  absl::Status join_counts(Profile& profile) const;
  void settle_doubtful_lines();

  absl::Status status_;
  MemoryBudget budget_;
  MagnitudeSum sum_;
  NamedLocations locations_;
  SampleSums samples_;  // their values are the two parts of a Count
  bool has_fractions_ = false;
  // "1.250" beside "7" may be 1250. That holds until a count such as "1.5" or "1250" shows what the point means.
  absl::Status ambiguous_count_;
  bool has_count_with_point_ = false;
  bool has_count_without_point_ = false;
  bool point_is_decimal_ = false;
  Sample sample_;
  SkippedLines skipped_;
  // Lines that read like a message, such as "Items done: 42" or "elapsed 1.5". They count if their first frame
  // turns up in another stack, or if the file has nothing else. The second kind also counts if the other stacks
  // have decimals too.
  std::map<std::string, Doubtful> doubtful_;
  uint64_t stacks_ = 0;
  uint64_t deep_stacks_ = 0;  // of more than one frame
  uint64_t stacks_with_two_counts_ = 0;
};

}  // namespace nexus::profile
