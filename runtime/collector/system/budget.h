// Holds work that the collector repeats to a small share of a core.
#pragma once

#include <cstdint>

#include "base/system.h"

namespace nexus::collector {

// Runs `work` and returns how long to wait so that it takes at most one part in `parts` of a core.
template <class Work>
uint64_t pause_after(uint64_t parts, Work work) {
  const uint64_t start = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
  work();
  return parts * (base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
}

}  // namespace nexus::collector
