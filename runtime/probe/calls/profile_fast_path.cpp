// What nearly every profiled call runs: no system call, no lock, and no cache line of another thread.
#include <nexus/abi.h>

#include "probe/calls/profile_calls.h"
#include "probe/calls/scopes.h"

using nexus::probe::current_thread;
using nexus::probe::ProfiledCall;
using nexus::probe::Scope;
using nexus::probe::Thread;
using nexus::probe::sys::signal_fence;
using nexus::wire::read_counter;
using nexus::wire::Tally;

namespace {

[[gnu::always_inline]] inline void start_scope(Scope& scope, Tally& tally, ProfiledCall* call,
                                               uint64_t start) {
  scope.start = start;
  call->start = start;
  tally.open_since.store(start, std::memory_order_relaxed);
  signal_fence();
  ++tally.calls;
  scope.call = reinterpret_cast<uint64_t>(call);
}

}  // namespace

NEXUS_API void nexus_profile_enter(nexus_site* site, nexus_call* opaque, void* frame_address) {
  auto* const call = reinterpret_cast<ProfiledCall*>(opaque);
  const auto frame = reinterpret_cast<uint64_t>(frame_address);
  const uint32_t function = __atomic_load_n(&site->state, __ATOMIC_RELAXED);
  if (function == NEXUS_SITE_NEW) [[unlikely]] {
    return nexus::probe::enter_new_site(site, call, frame);
  }
  Thread* const thread = current_thread;
  Tally* const tally = thread->tallies.find(function);
  Scope* const outer = thread->top;
  if (tally == nullptr ||
      (tally->open_since.load(std::memory_order_relaxed) |
       tally->slow_path_flags.load(std::memory_order_relaxed)) != 0 ||
      frame >= outer->frame || outer >= thread->last) [[unlikely]] {
    return nexus::probe::enter_slowly(site, call, frame);
  }

  Scope& scope = nexus::probe::push_scope(*thread, outer, function, frame);
  call->owner = reinterpret_cast<uint64_t>(thread);
  if (tally->timed == 0) return start_scope(scope, *tally, call, 1);
  start_scope(scope, *tally, call, read_counter());
}

NEXUS_API void nexus_profile_exit(nexus_site* site, nexus_call* opaque) {
  if (__atomic_load_n(&site->state, __ATOMIC_RELAXED) == NEXUS_SITE_NEW) [[unlikely]]
    return;
  Thread* const thread = current_thread;
  Scope* const scope = thread->top;
  if (scope == nullptr || scope->call != reinterpret_cast<uint64_t>(opaque)) [[unlikely]] {
    return nexus::probe::exit_slowly(site, reinterpret_cast<ProfiledCall*>(opaque));
  }

  Tally* const tally = thread->tallies.at(scope->function);
  scope->call = 0;
  signal_fence();
  // The jump is free beside the counter, but not in a call that reads none.
  if (tally->timed != 0) [[unlikely]] {
    const uint64_t duration = read_counter() - scope->start;
    if (duration >= tally->slow_path_threshold) [[unlikely]] {
      return nexus::probe::exit_long_call(duration);
    }
    nexus::probe::add_ordinary_call(*thread, scope->function, *tally, duration);
    signal_fence();
  }
  tally->open_since.store(0, std::memory_order_release);
  thread->top = scope - 1;
}
