// Samples between ticks, for a thread that keeps step with the kernel's tick and has no perf event.
//
// Such a signal comes from the collector at any moment, and would cut a wait short. So the thread and the collector
// take turns at a gate in the thread's slot: hooks on libc hold it through each call that may wait, and the collector
// holds it from before it sends a signal until the handler has run.
#pragma once

#include <cstdint>

namespace nexus::wire {

enum class WaitGate : uint32_t {
  Closed,  // the hooks pass it by, and no such signal is sent
  Wanted,  // the thread may still be in a call that began while it was closed
  Open,
  Signalling,  // the collector holds it
  InCall,      // the thread holds it
  OwesSample,  // it still does, and was found running there, so it samples itself as it leaves
};

}  // namespace nexus::wire
