// The bits of Tally::slow_path_flags. Any of them sends the function's next call on that thread down the slow path.
#pragma once

#include <cstdint>

#include "wire/blocks.h"

namespace nexus::probe {

using wire::kNeedsSetUp;
// The function is timed by CLOCK_MONOTONIC, which the fast path does not read. This bit stays.
constexpr uint64_t kSlowClock = 2;
// The call may begin after a sleep, which would pass for its own unless it reads the clocks first.
constexpr uint64_t kAfterSleep = 4;
// The thread may have been dropped from the function's callers; see callers.h.
constexpr uint64_t kQuiet = 8;

}  // namespace nexus::probe
