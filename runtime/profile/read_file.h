// Reads pprof, folded stacks or a trace with times, compressed or not. The content says which it is.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "profile/reading.h"

namespace nexus::profile {

// An error reads "PATH: CAUSE".
absl::StatusOr<Reading> read_file(const std::string& path, const TracePart& part = {});
// An error gives the cause alone.
absl::StatusOr<Reading> read_descriptor(int descriptor, const TracePart& part = {});

// `status` with "PATH: " before its message.
absl::Status about_file(const std::string& path, const absl::Status& status);

}  // namespace nexus::profile
