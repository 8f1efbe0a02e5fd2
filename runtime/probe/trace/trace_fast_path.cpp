// The entry points of traced calls. Code that has the common path inline comes here only for the rest.
#include <nexus/inline.h>

#include "probe/core/sites.h"
#include "probe/trace/trace_calls.h"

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
    if (state == NEXUS_SITE_NEW) open_new_site(site, call, frame, kind);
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
