// What a program leaves running when it ends. For a daemon, that is all of its work.
#pragma once

#include <chrono>

#include "cli/child.h"
#include "cli/run_folder.h"
#include "cli/run_messages.h"

namespace nexus::cli {

// Waits for those processes and for all collectors, but not forever: for 5 seconds, or for 60 if the processes do
// most of the work. A sampling window of length `window`, if that is not 0, is waited for instead. Returns 0, or the
// status that a shell gives for the signal that cut the wait short.
int wait_for_stragglers(Foreground& foreground, const RunFolder& folder, RunMessages& messages,
                        std::chrono::nanoseconds window);

}  // namespace nexus::cli
