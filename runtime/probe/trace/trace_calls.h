// The slow paths of traced calls.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "probe/core/thread.h"
#include "wire/trace_event.h"

namespace nexus::probe {

// What a traced nexus_call holds, if it took the slow path.
struct __attribute__((may_alias)) TracedCall {
  enum class Fate : uint64_t { Listed, Dropped };
  Fate fate;
};

// `kind` is Enter or Resume to open, and Exit, Throw or Suspend to close.
void open_new_site(nexus_site* site, nexus_call* call, uint64_t frame, wire::EventKind kind);
void open_slowly(nexus_site* site, nexus_call* call, uint64_t frame, wire::EventKind kind);
void close_slowly(nexus_call* call, wire::EventKind kind);

// Ends the calls that are open, as the thread or the process ends.
void close_traced_calls(Thread& thread);

}  // namespace nexus::probe
