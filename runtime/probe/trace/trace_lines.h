#pragma once

#include "probe/core/thread.h"
#include "wire/trace_event.h"

namespace nexus::probe {

// Writes one event of `scope` to stderr, as a whole line.
void write_trace_line(Thread& thread, TraceScope& scope, wire::EventKind kind, uint64_t depth);

}  // namespace nexus::probe
