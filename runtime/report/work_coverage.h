// Whether a limit on work sees enough of the program to mean something.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>

#include "profile/profile.h"

namespace nexus::report {

struct CoverageGap {
  double share = 0;  // of the CPU time
  std::string message;
};

// Looks at the time of the profiled functions that match `glob`, or of all. It is an error if hardly any of it can have
// been in code that counts. The result is a gap if most of it was not. The run has work.
absl::StatusOr<std::optional<CoverageGap>> check_work_coverage(const profile::Profile& run,
                                                               const std::optional<std::string>& glob);

}  // namespace nexus::report
