#pragma once

#include <llvm/Support/JSON.h>

#include "profile/call_stats.h"

namespace nexus::report {

// Writes an object with the keys of the function's comment line, its slowest calls and its growth. The details are
// "histogram", a list of [duration_ns, count]; "by", with a list of groups for each key, each with its "value"; and
// "sizes", a list of groups, each with its "size".
void write_calls(llvm::json::OStream& json, const profile::CallStats& stats, bool with_details);

// Adds "tid", "thread", "labels" and any "size" to the open object.
void write_thread_and_inputs(llvm::json::OStream& json, const profile::SlowCall& call);

// Adds the group's count and times to the open object, under the keys that a function has for them.
void write_group(llvm::json::OStream& json, const profile::CallGroup& group);

}  // namespace nexus::report
