#include "probe/trace/trace_calls.h"

#include <csignal>
#include <optional>
#include <utility>

#include "probe/core/demand.h"
#include "probe/core/lock.h"
#include "probe/core/readiness.h"
#include "probe/core/startup.h"
#include "probe/launch/session.h"
#include "probe/scopes/scopes.h"
#include "probe/sites/sites.h"
#include "probe/sites/waking.h"
#include "probe/trace/trace_labels.h"
#include "probe/trace/trace_lines.h"
#include "probe/trace/trace_ring.h"
#include "probe/trace/traced_coroutine.h"

namespace nexus::probe {
namespace {

using wire::EventKind;

uint64_t key_of(const nexus_call* call) { return reinterpret_cast<uint64_t>(call); }

// The fast path leaves a nexus_call as it is, so the mark is one that no earlier use of the stack would leave.
uint64_t dropped_mark(const nexus_call* call) { return ~key_of(call) ^ wire::kMagic; }

// The ring keeps room for the exits of all open calls, so their number has a limit.
uint64_t deepest(const TraceState& trace) {
  return traces_to_file() ? trace.ring.capacity() / 2 : uint64_t{1} << 24;
}

// Outgrown arrays stay mapped, for the sake of code that a signal has interrupted.
bool grow(TraceState& trace) {
  if (trace.has_writer() || (trace.capacity != 0 && trace.capacity * 2 > deepest(trace))) return false;
  const sys::BlockedSignals blocked;
  const uint64_t capacity = std::max<uint64_t>(trace.capacity * 2, 1024);
  auto* scopes = map_array<TraceScope>(capacity + 1, kTraceScopesOffset);
  if (scopes == nullptr) return false;
  for (uint64_t depth = 1; depth <= trace.depth(); ++depth) scopes[depth] = trace.scopes[depth];
  trace.top = scopes + trace.depth();
  trace.scopes = scopes;
  trace.capacity = capacity;
  return true;
}

uint32_t settle(nexus_site& site) {
  const ProcessLock locked;
  return listens() ? resolve_trace_site_on_demand(site) : resolve_trace_site(site);
}

// Returns the site's state, or that of a dormant one if the thread cannot trace.
[[gnu::noinline]] uint32_t set_up_tracing(nexus_site* site) {
  const SettingUp setting_up;
  const uint32_t state = start_process() ? settle(*site) : NEXUS_SITE_DORMANT;
  if (state == NEXUS_SITE_DORMANT) return state;
  Thread* thread = start_thread();
  if (thread == nullptr || (thread->trace.capacity == 0 && !grow(thread->trace))) return NEXUS_SITE_DORMANT;
  thread->trace.ready = !traces_to_file() || start_trace_ring(*thread);
  return thread->trace.ready ? state : NEXUS_SITE_DORMANT;
}

// A traced signal handler must not come between a change of depth and its line on stderr. The signals that end or
// stop a program stay open, since stderr may block for any time.
std::optional<sys::BlockedSignals> keep_line_in_order() {
  if (traces_to_file()) return std::nullopt;
  uint64_t blocked = ~uint64_t{0};
  for (const int open : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTOU, SIGSEGV, SIGBUS}) {
    blocked &= ~sys::signal_bit(open);
  }
  return std::optional<sys::BlockedSignals>(std::in_place, blocked);
}

bool push(Thread& thread, const TraceScope& scope, EventKind kind, const TracedCoroutine* resumed = nullptr) {
  TraceState& trace = thread.trace;
  // The list cannot grow in the middle of an event, so it grows early, which also keeps the allowances large.
  if (trace.depth() >= trace.capacity / 2 && !grow(trace) && trace.depth() == trace.capacity) return false;
  const bool has_labels = kind == EventKind::Enter && scope.call == key_of(trace.expected_call);
  const Function* const labelled = has_labels ? program.traced.at(traced_index(scope.state)) : nullptr;
  const auto notes =
      has_labels && traces_to_file() ? notes_for(*trace.expected, *labelled) : std::span<const uint64_t>();
  if (traces_to_file() && !make_room(thread, notes.size())) return false;
  const std::optional<sys::BlockedSignals> blocked = keep_line_in_order();
  if (resumed != nullptr && traces_to_file()) {
    send_note(trace, wire::Note::Resumes, resumed->id);
    send_note(trace, wire::Note::Started, resumed->duration.start());
  }
  const uint64_t depth = trace.depth() + 1;
  ++trace.top;
  sys::signal_fence();
  trace.scopes[depth] = scope;
  trace.scopes[depth].call = 0;
  if (traces_to_file()) {
    send_event(trace, kind, scope.state, notes);
  } else {
    const uint64_t earlier_ns =
        resumed != nullptr ? std::max<uint64_t>(resumed->duration.read(monotonic_ns()), 1) : 0;
    write_trace_line(thread, trace.scopes[depth], kind, depth - 1, earlier_ns,
                     has_labels ? text_for(*trace.expected, *labelled) : "");
  }
  trace.scopes[depth].call = scope.call;
  return true;
}

void pop(Thread& thread, EventKind kind) {
  const std::optional<sys::BlockedSignals> blocked = keep_line_in_order();
  TraceState& trace = thread.trace;
  if (trace.depth() == 0) return;  // A signal handler has taken the call for one that longjmp left.
  TraceScope& scope = *trace.top;
  scope.call = 0;
  sys::signal_fence();
  if (!traces_to_file()) {
    write_trace_line(thread, scope, kind, trace.depth() - 1);
  } else if (scope.state != 0) {
    // The collector passes over the exit of a half-done entry, if it names a function at all.
    send_event(trace, kind, scope.state);
  }
  sys::signal_fence();
  --trace.top;
}

// A handler that interrupted an event may have left by siglongjmp.
bool release_if_stale(Thread& thread, uint64_t frame) {
  TraceState& trace = thread.trace;
  const bool is_stale = trace.has_writer() && frame >= trace.writer && thread.stack.contains(frame) &&
                        thread.stack.contains(trace.writer) && !sys::is_on_alternate_stack(frame);
  if (is_stale) end_event(trace);
  return is_stale;
}

bool is_stale(Thread& thread, const TraceScope& scope, const nexus_call* call, uint64_t frame) {
  return scope.call == key_of(call) || was_left(thread, scope.frame, scope.return_address, {frame, frame});
}

// Ends the call at `depth`. Above it are calls that longjmp has left, which end too, and those of other fibers,
// which step aside for a moment so that the trace stays nested.
void close_at(Thread& thread, uint64_t depth, EventKind kind) {
  TraceState& trace = thread.trace;
  const uint64_t top = trace.depth();
  if (top == depth) return pop(thread, kind);
  const sys::BlockedSignals blocked;
  const uint64_t frame = trace.scopes[depth].frame;
  const bool on_main_line = is_on_main_line(thread, frame);
  for (uint64_t inner = top; inner > depth; --inner) {
    TraceScope& scope = trace.scopes[inner];
    const uint64_t call = scope.call;
    const bool is_gone =
        call == 0 || (on_main_line && scope.frame <= frame && is_on_main_line(thread, scope.frame));
    pop(thread, is_gone ? EventKind::Exit : EventKind::Suspend);
    if (!is_gone) scope.call = call;
  }
  pop(thread, kind);
  for (uint64_t inner = depth + 1; inner <= top; ++inner) {
    const TraceScope scope = trace.scopes[inner];
    trace.scopes[inner].call = 0;
    if (scope.call != 0) push(thread, scope, EventKind::Resume);
  }
}

void count_dropped(TraceState& trace) {
  if (trace.ring.ring() != nullptr) trace.ring.count_loss();
}

// Returns the site's state, or that of a dormant one if this call is not to be traced.
uint32_t prepare_to_trace(nexus_site* site) {
  uint32_t state = __atomic_load_n(&site->state, __ATOMIC_ACQUIRE);
  if (state == NEXUS_SITE_NEW && !is_ready()) return NEXUS_SITE_DORMANT;
  if (state == NEXUS_SITE_NEW && listens()) state = recall_trace_state(*site);
  if (state == NEXUS_SITE_DORMANT || is_setting_up) return NEXUS_SITE_DORMANT;
  if (state != NEXUS_SITE_NEW && current_thread->trace.ready) return state;
  if (state != NEXUS_SITE_NEW && current_thread->tid != 0 && session->has_failed) return NEXUS_SITE_DORMANT;
  return set_up_tracing(site);
}

void forget_labels(TraceState& trace, const nexus_call* call) {
  if (trace.expected_call == call) trace.expected_call = nullptr;
}

}  // namespace

[[gnu::noinline]] void open_slowly(nexus_site* site, nexus_call* call, uint64_t frame, EventKind kind) {
  const uint32_t state = prepare_to_trace(site);
  if (state == NEXUS_SITE_DORMANT) {
    // A request may have ended while the labels were read.
    if (has_been_awake(*site)) forget_labels(current_thread->trace, call);
    return;
  }
  Thread& thread = *current_thread;
  TraceState& trace = thread.trace;
  const bool has_half_done_entry = release_if_stale(thread, frame);
  while (trace.depth() != 0 &&
         (trace.top->call == 0 ? has_half_done_entry : is_stale(thread, *trace.top, call, frame)))
    pop(thread, EventKind::Exit);
  if (!push(thread, {key_of(call), frame, StackReader::word(frame + 8), 0, 0, state, 0}, kind,
            kind == EventKind::Resume ? TracedCoroutine::of(*site, call) : nullptr)) {
    call->private0 = dropped_mark(call);
    count_dropped(trace);
  }
  forget_labels(trace, call);
  renew_allowance(thread);
}

void close_slowly(nexus_call* call, EventKind kind) {
  Thread& thread = *current_thread;
  TraceState& trace = thread.trace;
  if (!trace.ready) return;
  if (trace.top->call != key_of(call) &&
      valgrind::as_defined(std::exchange(call->private0, 0)) == dropped_mark(call)) {
    return count_dropped(trace);
  }
  for (uint64_t depth = trace.depth(); depth != 0; --depth) {
    if (trace.scopes[depth].call != key_of(call)) continue;
    release_if_stale(thread, trace.scopes[depth].frame);
    close_at(thread, depth, kind);
    return renew_allowance(thread);
  }
}

void enter_coroutine(nexus_site* site, nexus_call* call, uint64_t frame) {
  auto& coroutine = *reinterpret_cast<TracedCoroutine*>(call);
  coroutine.id = 0;
  open_slowly(site, call, frame, EventKind::Enter);
  const uint32_t state = __atomic_load_n(&site->state, __ATOMIC_RELAXED);
  if (state > NEXUS_SITE_NEW && (state & kTimedTrace) != 0) coroutine.begin();
}

void send_deferred_events() { send_deferred(current_thread->trace); }

void close_traced_calls(Thread& thread) {
  TraceState& trace = thread.trace;
  if (trace.has_writer()) end_event(trace);
  while (trace.depth() != 0) pop(thread, EventKind::Exit);
  end_trace_ring(thread);
}

}  // namespace nexus::probe

NEXUS_API int nexus_trace_expect_labels(nexus_site* site, nexus_call* call) {
  using namespace nexus::probe;
  if (prepare_to_trace(site) == NEXUS_SITE_DORMANT) return 0;
  TraceState& trace = current_thread->trace;
  const auto frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  // A function that a path calls gets no labels of its own, since those might call the first again.
  if (trace.expected_call != nullptr && frame <= trace.expected->frame) return 0;
  if (trace.expected == nullptr)
    trace.expected = static_cast<ExpectedLabels*>(sys::map(sizeof(ExpectedLabels)));
  if (trace.expected == nullptr) return 0;
  trace.expected->frame = frame;
  sys::signal_fence();
  trace.expected_call = call;
  sys::signal_fence();
  trace.expected->given = 0;
  trace.room = 0;
  return 1;
}
