// What nearly every traced call runs when events go to a file: one word into the thread's ring.
#include <nexus/abi.h>

#include "probe/core/sites.h"
#include "probe/trace/trace_calls.h"
#include "probe/trace/trace_ring.h"

namespace nexus::probe {
namespace {

using wire::EventKind;

[[gnu::always_inline]] inline void push_event(TraceState& trace, EventKind kind, uint32_t state) {
  uint64_t event = wire::make_event(kind, traced_index(state), 0);
  // The jump is free beside the counter, but not in a call that reads none.
  if ((state & kTimedTrace) != 0) [[unlikely]]
    event |= wire::read_counter() & wire::kCountMask;
  trace.ring.push(event);
}

// False if longjmp may have left the outer call. Its frame is near enough to be read.
[[gnu::always_inline]] inline bool encloses(const TraceScope& outer, const nexus_call* call, uint64_t frame) {
  return outer.frame - frame < kPage && outer.call != call &&
         StackReader::word(outer.frame + 8) == outer.return_address;
}

[[gnu::always_inline]] inline void open(nexus_site* site, nexus_call* call, void* frame_address,
                                        EventKind kind) {
  const auto frame = reinterpret_cast<uint64_t>(frame_address);
  const uint32_t state = __atomic_load_n(&site->state, __ATOMIC_ACQUIRE);
  if (state <= NEXUS_SITE_NEW) [[unlikely]] {
    if (state == NEXUS_SITE_NEW) open_new_site(site, call, frame, kind);
    return;
  }
  TraceState& trace = current_thread->trace;
  const uint64_t depth = trace.depth;
  if (trace.ring.position() + depth >= trace.limit || trace.busy != 0 || depth >= trace.fast_depth ||
      (depth != 0 && !encloses(trace.scopes[depth], call, frame))) [[unlikely]] {
    return open_slowly(site, call, frame, kind);
  }
  begin_event(trace, frame);
  trace.depth = depth + 1;
  sys::signal_fence();
  TraceScope& scope = trace.scopes[depth + 1];
  scope.frame = frame;
  scope.return_address = StackReader::word(frame + 8);
  scope.state = state;
  sys::signal_fence();
  scope.call = call;
  reinterpret_cast<TracedCall*>(call)->fate = TracedCall::Fate::Listed;
  push_event(trace, kind, state);
  end_event(trace);
}

[[gnu::always_inline]] inline void close(nexus_site* site, nexus_call* call, EventKind kind) {
  if (__atomic_load_n(&site->state, __ATOMIC_RELAXED) <= NEXUS_SITE_NEW) [[unlikely]]
    return;
  TraceState& trace = current_thread->trace;
  const uint64_t depth = trace.depth;
  if (depth - 1 >= trace.fast_depth || trace.busy != 0 || trace.scopes[depth].call != call) [[unlikely]] {
    return close_slowly(call, kind);
  }
  TraceScope& scope = trace.scopes[depth];
  begin_event(trace, scope.frame);
  push_event(trace, kind, scope.state);
  scope.call = nullptr;
  sys::signal_fence();
  trace.depth = depth - 1;
  end_event(trace);
}

}  // namespace
}  // namespace nexus::probe

using nexus::wire::EventKind;
namespace probe = nexus::probe;

NEXUS_API void nexus_trace_enter(nexus_site* site, nexus_call* call, void* frame) {
  probe::open(site, call, frame, EventKind::Enter);
}
NEXUS_API void nexus_trace_resume(nexus_site* site, nexus_call* call, void* frame) {
  probe::open(site, call, frame, EventKind::Resume);
}
NEXUS_API void nexus_trace_exit(nexus_site* site, nexus_call* call) {
  probe::close(site, call, EventKind::Exit);
}
NEXUS_API void nexus_trace_throw(nexus_site* site, nexus_call* call) {
  probe::close(site, call, EventKind::Throw);
}
NEXUS_API void nexus_trace_suspend(nexus_site* site, nexus_call* call) {
  probe::close(site, call, EventKind::Suspend);
}
