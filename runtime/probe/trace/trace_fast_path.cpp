// The entry points of traced calls. Code that has the common path inline comes here only for the rest.
#include <nexus/inline.h>

#include "probe/sites/sites.h"
#include "probe/trace/trace_calls.h"
#include "probe/trace/trace_ring.h"
#include "probe/trace/traced_coroutine.h"

namespace nexus::probe {
namespace {

using wire::EventKind;

constexpr uint64_t bits_of(EventKind kind) { return wire::make_event(kind, 0, 0); }
static_assert(bits_of(EventKind::Enter) == NEXUS_EVENT_ENTER &&
              bits_of(EventKind::Exit) == NEXUS_EVENT_EXIT && wire::kCountBits == NEXUS_EVENT_COUNT_BITS);

[[gnu::always_inline]] inline void open(nexus_site* site, nexus_call* call, void* frame_address,
                                        EventKind kind) {
  const auto frame = reinterpret_cast<uint64_t>(frame_address);
  const uint32_t state = __atomic_load_n(&site->state, __ATOMIC_ACQUIRE);
  if (call == nullptr) [[unlikely]]
    return send_deferred_events();
  if (state <= NEXUS_SITE_NEW) [[unlikely]] {
    if (state == NEXUS_SITE_NEW) open_slowly(site, call, frame, kind);
    return;
  }
  if (nexus_inline_trace_enter(&inline_thread()->tracer, state, &call, frame, bits_of(kind)) == 0)
      [[unlikely]]
    call != nullptr ? open_slowly(site, call, frame, kind) : send_deferred_events();
}

[[gnu::always_inline]] inline void close(nexus_site* site, nexus_call* call, EventKind kind) {
  if (call == nullptr) [[unlikely]]
    return send_deferred_events();
  if (__atomic_load_n(&site->state, __ATOMIC_RELAXED) <= NEXUS_SITE_NEW && !has_been_awake(*site))
      [[unlikely]]
    return;
  const auto frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  if (nexus_inline_trace_exit(&inline_thread()->tracer, &call, frame, bits_of(kind), nullptr, 0) == 0)
      [[unlikely]]
    call != nullptr ? close_slowly(call, kind) : send_deferred_events();
}

bool awaits(const nexus_site* site) { return (site->flags & NEXUS_SITE_AWAITS) != 0; }

// Returns false if the fast path's allowance is used up.
bool try_note(wire::Note note, uint64_t value) {
  volatile nexus_tracer* tracer = &inline_thread()->tracer;
  nexus_detail_event event{};
  if (nexus_detail_begin_event(tracer, reinterpret_cast<uint64_t>(__builtin_frame_address(0)), &event) == 0)
    return false;
  static_cast<volatile uint64_t*>(tracer->events)[event.index] = wire::make_note(note, value);
  __atomic_store_n(event.position, event.number + 1, __ATOMIC_RELEASE);
  nexus_call* unused = nullptr;
  if (nexus_detail_end_event(tracer, &unused) == 0) send_deferred_events();
  return true;
}

void suspend(nexus_site* site, nexus_call* call, wire::Note how) {
  if (TracedCoroutine* coroutine = TracedCoroutine::of(*site, call)) {
    TraceState& trace = current_thread->trace;
    if (trace.ready && trace.top->call == reinterpret_cast<uint64_t>(call) && !try_note(how, coroutine->id))
      send_note(trace, how, coroutine->id);
    coroutine->suspend(how);
  }
  close(site, call, EventKind::Suspend);
}

// The slow path sends a coroutine's notes itself, and a second copy of one does no harm.
bool try_notes_of_resumption(nexus_site* site, nexus_call* call) {
  TracedCoroutine* coroutine = TracedCoroutine::of(*site, call);
  if (coroutine == nullptr) return true;
  coroutine->resume();
  return __atomic_load_n(&site->state, __ATOMIC_RELAXED) > NEXUS_SITE_NEW &&
         try_note(wire::Note::Resumes, coroutine->id) &&
         try_note(wire::Note::Started, coroutine->duration.start());
}

}  // namespace
}  // namespace nexus::probe

using nexus::wire::EventKind;
using nexus::wire::Note;
namespace probe = nexus::probe;

NEXUS_API void nexus_trace_enter(nexus_site* site, nexus_call* call, void* frame) {
  if (probe::awaits(site)) [[unlikely]]
    return probe::enter_coroutine(site, call, reinterpret_cast<uint64_t>(frame));
  probe::open(site, call, frame, EventKind::Enter);
}
NEXUS_API void nexus_trace_resume(nexus_site* site, nexus_call* call, void* frame) {
  if (call != nullptr && !probe::try_notes_of_resumption(site, call))
    return probe::open_slowly(site, call, reinterpret_cast<uint64_t>(frame), EventKind::Resume);
  probe::open(site, call, frame, EventKind::Resume);
}
NEXUS_API void nexus_trace_exit(nexus_site* site, nexus_call* call) {
  probe::close(site, call, EventKind::Exit);
}
NEXUS_API void nexus_trace_throw(nexus_site* site, nexus_call* call) {
  probe::close(site, call, EventKind::Throw);
}
NEXUS_API void nexus_trace_suspend(nexus_site* site, nexus_call* call) {
  probe::suspend(site, call, Note::Yields);
}
NEXUS_API void nexus_trace_await(nexus_site* site, nexus_call* call) {
  probe::suspend(site, call, Note::Awaits);
}
NEXUS_API void nexus_trace_defer(nexus_site* site, nexus_call* call) {
  probe::suspend(site, call, Note::Defers);
}
