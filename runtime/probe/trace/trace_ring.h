// Puts traced events into the thread's ring, from which the collector reads them. The fast path writes them itself, up to
// an allowance that is renewed here.
//
// A thread notes its frame as the ring's writer during an event. A signal handler that meets a writer puts its events
// aside and sets the allowance to 0, and the interrupted code sends them after its own.
#pragma once

#include <cstdint>
#include <span>

#include "probe/core/thread.h"
#include "wire/trace_event.h"

namespace nexus::probe {

// Sends the events that signal handlers have put aside. Does nothing while there is a writer.
void send_deferred(TraceState& trace);
void end_event(TraceState& trace);

// Gives the thread a ring. Inside a SettingUp.
bool start_trace_ring(Thread& thread);
void end_trace_ring(Thread& thread);

// Whether there is room for one more call and the exits of all. Waits for it, unless events may be dropped.
bool make_room(Thread& thread, size_t notes = 0);

// Lets the fast path write as many events as need no further check.
void renew_allowance(Thread& thread);

// Call make_room() first, except for an exit, which always has room. The `notes` go just before the event,
// unless a signal handler must put that aside.
void send_event(TraceState& trace, wire::EventKind kind, uint32_t state,
                std::span<const uint64_t> notes = {});
// Tells more of the next Resume or Suspend.
void send_note(TraceState& trace, wire::Note note, uint64_t value);

}  // namespace nexus::probe
