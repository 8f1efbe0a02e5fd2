// A static program cannot load the runtime, so `nexus run` samples it from outside, as `nexus attach` would.
#pragma once

#include "cli/child.h"
#include "cli/recording.h"
#include "cli/run_target.h"

namespace nexus::cli {

// Returns the exit status.
int run_static(const RunTarget& target, const options::Settings& settings, const ReportPlan& plan,
               Foreground& foreground);

}  // namespace nexus::cli
