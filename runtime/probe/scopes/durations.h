// Adding a call's duration to its tally. The caller keeps this thread's signal handlers away from the tally.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

// Carried work counts as a sample.
inline bool was_sampled_since(Thread& thread, uint64_t count) {
  return last_sampled(thread).load(std::memory_order_relaxed) >= count;
}

// The collector waits for the record of a slow call only if that `was_sampled`, or if it keeps other threads.
// This takes over `labels`.
void add_call(Thread& thread, const Function& function, wire::Tally& tally, uint64_t id, uint64_t duration,
              bool was_sampled, wire::LabelsHandle labels);

// Moves a full Tally::recent into the histogram, and starts it anew with a duration below Tally::slow_path_threshold.
void add_recent_calls(const Thread& thread, uint32_t function, wire::Tally& tally, uint64_t duration);

}  // namespace nexus::probe
