#pragma once

#include <string>

#include "profile/call_stats.h"

namespace nexus::report {

// An object with the keys of the function's comment line and its slowest calls; on request also "histogram", a
// list of [duration_ns, count].
std::string calls_json(const profile::CallStats& stats, bool with_histogram);

}  // namespace nexus::report
