// The source of functions, with self and total beside each line.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "profile/profile.h"

namespace nexus::report {

struct ListingOptions {
  std::string source_folder;
  bool colour = false;
  bool mine = false;  // bill the system's code to the user's own
};

// The function with the most time comes first. It fails if none matches.
absl::StatusOr<std::string> listing(const profile::Profile& profile, std::string_view glob,
                                    const ListingOptions& options);

}  // namespace nexus::report
