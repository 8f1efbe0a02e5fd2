// Events on their way to the collector.
//
// A thread marks its ring busy while it writes. A signal handler that finds it so puts its events aside, and the
// interrupted code sends them after its own.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "wire/trace_event.h"

namespace nexus::probe {

void send_deferred(TraceState& trace);

inline void begin_event(TraceState& trace, uint64_t frame) {
  trace.busy = frame;
  sys::signal_fence();
}

inline void end_event(TraceState& trace) {
  sys::signal_fence();
  trace.busy = 0;
  sys::signal_fence();
  if (trace.deferred_count != 0) [[unlikely]]
    send_deferred(trace);
}

// Gives the thread a ring. Inside a SettingUp.
bool start_trace_ring(Thread& thread);
void end_trace_ring(Thread& thread);

// Whether there is room for one more call and the exits of all. Waits for it, unless events may be dropped.
bool make_room(Thread& thread);

// There is room, or this is an exit.
void send_event(TraceState& trace, wire::EventKind kind, uint32_t state);

}  // namespace nexus::probe
