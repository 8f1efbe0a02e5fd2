// The files of other profilers, which Nexus does not read but can say how to convert.
#pragma once

#include <absl/status/status.h>

#include <string_view>

namespace nexus::profile {

// Gives an error with the command that converts the file, if `head` is the start of a perf.data file or of a
// gperftools profile.
absl::Status refuse_foreign_binary(std::string_view head);

bool looks_like_perf_script(std::string_view head);
absl::Status perf_script_error();

}  // namespace nexus::profile
