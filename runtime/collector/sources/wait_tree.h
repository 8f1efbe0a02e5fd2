// Turns the tree of one call's waits into the time that each of its stacks has for itself.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <vector>

#include "wire/stopwatch.h"

namespace nexus::collector {

// A copy of a wire::CoroutineWait.
struct CoroutineWait {
  uint32_t owner;
  uint32_t outer;
  uint32_t branch;
  uint32_t number;
  uint64_t place;
  wire::Stopwatch waited;
};

// The places of the co_awaits that lead to a wait, the outermost first.
using AwaitPath = absl::InlinedVector<uint64_t, 6>;

struct WaitTimes {
  std::vector<std::pair<AwaitPath, uint64_t>>
      counts;  // in the order of the paths, none of which is there twice
  // Several coroutines are awaited at once, and it is still open which ends last. The first that is waiting stands in for it.
  bool is_undecided = false;
};

// `waits` are in the order of `outer` and `branch`. `waited` is the call's clock of waits, which no sum of them exceeds.
WaitTimes times_of(std::span<const CoroutineWait> waits, uint64_t waited);

}  // namespace nexus::collector
