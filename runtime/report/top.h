// The hottest functions or lines by the default sample type, and the calls of the annotated functions.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace nexus::report {

struct TopOptions {
  size_t rows = 20;                 // 0: all
  bool by_total = false;            // instead of by self
  bool mine = false;                // bill the system's code to the user's own
  bool lines = false;               // rows are source lines
  bool threads = false;             // rows are the names of threads
  bool slowest = false;             // also list the slowest calls
  std::optional<std::string> by{};  // rows are the values of this label
  bool full_names = false;
  bool colour = false;
};

std::string top_table(const profile::Profile& profile, const TopOptions& options);
// Its last part alone, after an empty line: the functions or lines. Empty if there are none.
std::string hottest_table(const profile::Profile& profile, const TopOptions& options);
std::string top_json(const profile::Profile& profile, const TopOptions& options);

// Who calls the functions that match, and whom they call. Both fail if none matches.
absl::StatusOr<std::string> callers_table(const profile::Profile& profile, std::string_view glob,
                                          const TopOptions& options);
absl::StatusOr<std::string> callers_json(const profile::Profile& profile, std::string_view glob,
                                         const TopOptions& options);

}  // namespace nexus::report
