#pragma once

#include <cstdint>

#include "probe/signal_safe/thread.h"
#include "wire/sample.h"

namespace nexus::probe {

// Records a sample of the interrupted code, if any profile wants it. For the sampling handler only.
void capture(Thread& thread, const wire::Registers& registers, wire::SampleKind kind, uint64_t weight_ns,
             uint64_t waited_ns);

}  // namespace nexus::probe
