// Adding a call's duration to its tally. The caller keeps this thread's signal handlers away from the tally.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

void add_call(Thread& thread, const Function& function, wire::Tally& tally, uint64_t id, uint64_t duration);

// Moves a full Tally::recent into the histogram, and starts it anew with a duration below Tally::slow_path_threshold.
void add_recent_calls(const Thread& thread, uint32_t function, wire::Tally& tally, uint64_t duration);

}  // namespace nexus::probe
