#include "probe/trace/trace_calls.h"

#include <csignal>
#include <optional>

#include "probe/calls/scopes.h"
#include "probe/core/lock.h"
#include "probe/core/process_lock.h"
#include "probe/core/readiness.h"
#include "probe/core/sites.h"
#include "probe/core/startup.h"
#include "probe/trace/trace_lines.h"
#include "probe/trace/trace_ring.h"

namespace nexus::probe {
namespace {

using wire::EventKind;

// The list cannot grow in the middle of an event, so it grows early enough for a handler that interrupts one.
constexpr uint64_t kHandlerDepth = 256;

// The ring keeps room for the exits of all open calls, so their number has a limit.
uint64_t deepest(const TraceState& trace) {
  return traces_to_file() ? trace.ring.capacity() / 2 : uint64_t{1} << 24;
}

// Outgrown arrays stay mapped, for the sake of code that a signal has interrupted.
bool grow(TraceState& trace) {
  const sys::BlockedSignals blocked;
  const uint64_t capacity = std::max<uint64_t>(trace.capacity * 2, 1024);
  if (capacity > deepest(trace) || trace.busy != 0) return false;
  auto* scopes = static_cast<TraceScope*>(sys::map((capacity + 1) * sizeof(TraceScope)));
  if (scopes == nullptr) return false;
  for (uint64_t depth = 1; depth <= trace.depth; ++depth) scopes[depth] = trace.scopes[depth];
  trace.scopes = scopes;
  trace.capacity = capacity;
  trace.fast_depth = traces_to_file() && program.setup.counter != 0 ? capacity - kHandlerDepth : 0;
  return true;
}

[[gnu::noinline]] bool set_up_tracing(nexus_site* site) {
  const SettingUp setting_up;
  if (!start_process()) return false;
  {
    const ProcessLock locked;
    if (resolve_trace_site(*site) == NEXUS_SITE_DORMANT) return false;
  }
  Thread* thread = start_thread();
  if (thread == nullptr || (traces_to_file() && !start_trace_ring(*thread))) return false;
  thread->trace.ready = thread->trace.capacity != 0 || grow(thread->trace);
  return thread->trace.ready;
}

// A traced signal handler must not come between a change of depth and its line on stderr. The signals that end or
// stop a program stay open, since stderr may block for any time.
std::optional<sys::BlockedSignals> keep_line_in_order() {
  if (traces_to_file()) return std::nullopt;
  uint64_t signals = ~uint64_t{0};
  for (const int open : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTOU, SIGSEGV, SIGBUS}) {
    signals &= ~sys::signal_bit(open);
  }
  return std::optional<sys::BlockedSignals>(std::in_place, signals);
}

bool push(Thread& thread, const TraceScope& scope, EventKind kind) {
  TraceState& trace = thread.trace;
  if (trace.depth + kHandlerDepth >= trace.capacity && !grow(trace) && trace.depth == trace.capacity)
    return false;
  if (traces_to_file() && !make_room(thread)) return false;
  const std::optional<sys::BlockedSignals> blocked = keep_line_in_order();
  const uint64_t depth = ++trace.depth;
  sys::signal_fence();
  trace.scopes[depth] = scope;
  trace.scopes[depth].call = nullptr;
  if (traces_to_file()) {
    send_event(trace, kind, scope.state);
  } else {
    write_trace_line(thread, trace.scopes[depth], kind, depth - 1);
  }
  trace.scopes[depth].call = scope.call;
  return true;
}

void pop(Thread& thread, EventKind kind) {
  const std::optional<sys::BlockedSignals> blocked = keep_line_in_order();
  TraceState& trace = thread.trace;
  if (trace.depth == 0) return;  // A signal handler has taken the call for one that longjmp left.
  TraceScope& scope = trace.scopes[trace.depth];
  scope.call = nullptr;
  sys::signal_fence();
  if (traces_to_file()) {
    send_event(trace, kind, scope.state);
  } else {
    write_trace_line(thread, scope, kind, trace.depth - 1);
  }
  sys::signal_fence();
  --trace.depth;
}

// A handler that interrupted an event may have left by siglongjmp.
void release_if_stale(Thread& thread, uint64_t frame) {
  TraceState& trace = thread.trace;
  if (trace.busy != 0 && frame >= trace.busy && thread.stack.contains(frame) &&
      thread.stack.contains(trace.busy) && !sys::is_on_alternate_stack()) {
    end_event(trace);
  }
}

bool is_stale(Thread& thread, const TraceScope& scope, const nexus_call* call, uint64_t frame) {
  return scope.call == call ||
         (scope.call != nullptr && was_left(thread, scope.frame, scope.return_address, {frame, frame}));
}

// Ends the call at `depth`. Above it are calls that longjmp has left, which end too, and those of other fibers,
// which step aside for a moment so that the trace stays nested.
void close_at(Thread& thread, uint64_t depth, EventKind kind) {
  TraceState& trace = thread.trace;
  const uint64_t top = trace.depth;
  if (top == depth) return pop(thread, kind);
  const sys::BlockedSignals blocked;
  const uint64_t frame = trace.scopes[depth].frame;
  const bool on_main_line = is_on_main_line(thread, frame);
  for (uint64_t inner = top; inner > depth; --inner) {
    TraceScope& scope = trace.scopes[inner];
    const nexus_call* call = scope.call;
    const bool is_gone =
        call == nullptr || (on_main_line && scope.frame <= frame && is_on_main_line(thread, scope.frame));
    pop(thread, is_gone ? EventKind::Exit : EventKind::Suspend);
    if (!is_gone) scope.call = call;
  }
  pop(thread, kind);
  for (uint64_t inner = depth + 1; inner <= top; ++inner) {
    const TraceScope scope = trace.scopes[inner];
    trace.scopes[inner].call = nullptr;
    if (scope.call != nullptr) push(thread, scope, EventKind::Resume);
  }
}

void count_dropped(TraceState& trace) {
  if (trace.ring.ring() != nullptr) trace.ring.count_loss();
}

}  // namespace

void open_new_site(nexus_site* site, nexus_call* call, uint64_t frame, EventKind kind) {
  if (is_ready()) open_slowly(site, call, frame, kind);
}

[[gnu::noinline]] void open_slowly(nexus_site* site, nexus_call* call, uint64_t frame, EventKind kind) {
  uint32_t state = __atomic_load_n(&site->state, __ATOMIC_ACQUIRE);
  if (state == NEXUS_SITE_DORMANT) return;
  auto& fate = reinterpret_cast<TracedCall*>(call)->fate;
  fate = TracedCall::Fate::Listed;
  if (is_setting_up) return;
  if (state == NEXUS_SITE_NEW || !current_thread->trace.ready) {
    if (state != NEXUS_SITE_NEW && current_thread->tid != 0 && process().start_failed) return;
    if (!set_up_tracing(site)) return;
    state = site->state;
  }
  Thread& thread = *current_thread;
  TraceState& trace = thread.trace;
  release_if_stale(thread, frame);
  while (trace.depth != 0 && is_stale(thread, trace.scopes[trace.depth], call, frame))
    pop(thread, EventKind::Exit);
  if (!push(thread, {call, frame, StackReader::word(frame + 8), state, 0}, kind)) {
    fate = TracedCall::Fate::Dropped;
    count_dropped(trace);
  }
}

void close_slowly(nexus_call* call, EventKind kind) {
  Thread& thread = *current_thread;
  TraceState& trace = thread.trace;
  if (!trace.ready) return;
  if (reinterpret_cast<TracedCall*>(call)->fate == TracedCall::Fate::Dropped) return count_dropped(trace);
  for (uint64_t depth = trace.depth; depth != 0; --depth) {
    if (trace.scopes[depth].call != call) continue;
    release_if_stale(thread, trace.scopes[depth].frame);
    return close_at(thread, depth, kind);
  }
}

void close_traced_calls(Thread& thread) {
  TraceState& trace = thread.trace;
  if (trace.busy != 0) end_event(trace);
  while (trace.depth != 0) pop(thread, EventKind::Exit);
  end_trace_ring(thread);
}

}  // namespace nexus::probe
