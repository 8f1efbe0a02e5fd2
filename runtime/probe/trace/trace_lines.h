// Traces without a trace file: the program itself writes each event to stderr.
#pragma once

#include "probe/core/thread.h"
#include "wire/trace_event.h"

namespace nexus::probe {

// Writes one event of `scope` to stderr, as a whole line. `earlier_ns` is the duration so far of a coroutine that resumes.
void write_trace_line(Thread& thread, TraceScope& scope, wire::EventKind kind, uint64_t depth,
                      uint64_t earlier_ns = 0, std::string_view labels = {});

}  // namespace nexus::probe
