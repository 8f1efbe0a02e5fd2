// The slow paths of traced calls: a first call, a full ring, lines on stderr, longjmp and fibers.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "probe/core/thread.h"
#include "wire/trace_event.h"

namespace nexus::probe {

// `kind` is Enter or Resume to open, and Exit, Throw or Suspend to close.
void open_slowly(nexus_site* site, nexus_call* call, uint64_t frame, wire::EventKind kind);
void close_slowly(nexus_call* call, wire::EventKind kind);
// For a site with NEXUS_SITE_AWAITS.
void enter_coroutine(nexus_site* site, nexus_call* call, uint64_t frame);
// Sends what signal handlers have put aside during the calling thread's last event.
void send_deferred_events();

// Ends the calls that are open, as the thread or the process ends.
void close_traced_calls(Thread& thread);

}  // namespace nexus::probe
