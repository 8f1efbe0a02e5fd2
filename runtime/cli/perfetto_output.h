// `convert -o OUT.pftrace`.
#pragma once

#include "cli/selection.h"

namespace nexus::cli {

// A trace is cut to the selection's range, and profiles become tracks.
absl::Status convert_to_perfetto(const std::vector<std::string>& paths, const Selection& selection,
                                 const std::string& output);

}  // namespace nexus::cli
