#pragma once

#include <llvm/Support/JSON.h>

#include "profile/call_stats.h"

namespace nexus::report {

// Writes an object with the keys of the function's comment line and its slowest calls. On request it also has
// "histogram", a list of [duration_ns, count].
void write_calls(llvm::json::OStream& json, const profile::CallStats& stats, bool with_histogram);

}  // namespace nexus::report
