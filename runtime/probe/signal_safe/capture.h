#pragma once

#include <cstdint>

#include "probe/signal_safe/thread.h"
#include "wire/sample.h"

namespace nexus::probe {

// Records a sample of the interrupted code, if any profile wants it. For the sampling handler only.
void capture(Thread& thread, const wire::Registers& registers, wire::SampleKind kind, uint64_t weight_ns,
             uint64_t waited_ns);

// Shows the collector the caller's stack once per slot, so that the rules for its outermost frames are known before
// a sample is too deep for a copy to reach them. Signals must be blocked.
void introduce_stack(Thread& thread);

}  // namespace nexus::probe
