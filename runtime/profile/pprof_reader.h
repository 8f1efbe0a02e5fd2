#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "profile/profile.h"

namespace nexus::profile {

// Whether a file that starts with `head` is meant to be an uncompressed pprof file.
bool looks_like_pprof(std::string_view head);

// Checks every id and index. `bytes` is uncompressed, and no longer than kLargestInput.
absl::StatusOr<Profile> parse_pprof(std::string_view bytes);

}  // namespace nexus::profile
