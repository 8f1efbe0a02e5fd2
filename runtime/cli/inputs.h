// The profiles that a command is given.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/time_range.h"
#include "profile/profile.h"

namespace nexus::cli {

// Is told of an input that is a trace, and returns where its slices are to be copied.
using CopyTrace = std::function<absl::StatusOr<profile::SliceWriter*>(const profile::Profile& whole)>;

// Reads and sums the files, "-" being stdin, and says on stderr which were empty or had lines that were skipped.
// If `type` is not empty, the sample type of that name becomes the default. A range from the start is taken of each
// file, and that of a call is taken of the sum.
absl::StatusOr<profile::Profile> read_inputs(const std::vector<std::string>& paths,
                                             const std::string& type = "", const TimeRange& range = {},
                                             const CopyTrace& copy = {});

// The same for one file, with what it would say added to `notes`.
absl::StatusOr<profile::Profile> read_input(const std::string& path, const std::string& type,
                                            const TimeRange& range, std::vector<std::string>& notes,
                                            const CopyTrace& copy = {});

// The name of the first file, and how many more there are.
std::string describe_inputs(const std::vector<std::string>& paths);

Option inputs_option(std::vector<std::string>& paths);

}  // namespace nexus::cli
