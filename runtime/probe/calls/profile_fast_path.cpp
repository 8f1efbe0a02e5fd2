// The entry points of profiled calls. Code that has the common path inline comes here only for the rest.
#include <nexus/inline.h>

#include <cstddef>

#include "probe/calls/profile_calls.h"

using nexus::probe::inline_thread;
using nexus::probe::ProfiledCall;
using nexus::probe::Scope;
using nexus::wire::Tally;

static_assert(sizeof(Scope) == sizeof(nexus_scope) &&
              offsetof(Scope, start) == offsetof(nexus_scope, start) &&
              offsetof(Scope, function) == offsetof(nexus_scope, state));
static_assert(offsetof(Tally, recent) == offsetof(nexus_tally, recent) &&
              offsetof(Tally, total) == sizeof(nexus_tally));
static_assert(sizeof(nexus::probe::FastPathState) - sizeof(nexus::probe::TraceState) ==
              offsetof(nexus_thread, tracer));

NEXUS_API void nexus_profile_enter(nexus_site* site, nexus_call* opaque, void* frame_address) {
  auto* const call = reinterpret_cast<ProfiledCall*>(opaque);
  const auto frame = reinterpret_cast<uint64_t>(frame_address);
  const uint32_t function = __atomic_load_n(&site->state, __ATOMIC_RELAXED);
  if (function == NEXUS_SITE_NEW || nexus_inline_profile_enter(inline_thread(), function, opaque, frame) == 0)
      [[unlikely]]
    nexus::probe::enter_slowly(site, call, frame);
}

NEXUS_API void nexus_profile_exit(nexus_site* site, nexus_call* opaque) {
  if (__atomic_load_n(&site->state, __ATOMIC_RELAXED) <= NEXUS_SITE_NEW) [[unlikely]]
    return;
  if (nexus_inline_profile_exit(inline_thread(), opaque) != 0) [[likely]]
    return;
  auto* const call = reinterpret_cast<ProfiledCall*>(opaque);
  call->owner == ProfiledCall::kEnded ? nexus::probe::finish_exit(call->start)
                                      : nexus::probe::exit_slowly(site, call);
}
