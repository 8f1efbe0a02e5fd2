#include "probe/calls/profile_calls.h"

#include <utility>

#include "probe/calls/sampling.h"
#include "probe/calls/scope_edits.h"
#include "probe/calls/scopes.h"
#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/readiness.h"
#include "probe/core/sites.h"
#include "probe/core/startup.h"
#include "probe/launch/session.h"
#include "probe/unwind/capture.h"
#include "probe/wall/waiting.h"

namespace nexus::probe {
namespace {

[[gnu::always_inline]] inline uint64_t own_frame() {
  return reinterpret_cast<uint64_t>(__builtin_frame_address(0));
}

uint32_t state_of(const nexus_site* site) { return __atomic_load_n(&site->state, __ATOMIC_ACQUIRE); }

[[gnu::noinline]] wire::Tally* set_up(nexus_site* site) {
  const SettingUp setting_up;
  if (!start_process()) return nullptr;
  if (state_of(site) == NEXUS_SITE_NEW) {
    const Locked locked(process().lock);
    resolve_profile_site(*site);
  }
  Thread* thread = state_of(site) != NEXUS_SITE_DORMANT ? start_thread() : nullptr;
  if (thread == nullptr) return nullptr;
  take_over_inherited(*thread);
  return prepare_calls(*thread, *program.profiled.at(state_of(site)));
}

// The calling thread's tally for the site, or null if its calls are not recorded.
wire::Tally* tally_for(nexus_site* site) {
  const uint32_t state = state_of(site);
  if (state == NEXUS_SITE_DORMANT || is_setting_up) return nullptr;
  wire::Tally* tally = current_thread->tallies.find(state);
  if (tally != nullptr &&
      (tally->slow_path_flags.load(std::memory_order_relaxed) & ~(kSlowClock | kAfterSleep)) == 0)
    return tally;
  return current_thread->tid != 0 && process().start_failed ? nullptr : set_up(site);
}

bool is_long_wall_call(const Thread& thread, const Function& function, uint64_t end) {
  return function.long_call != 0 && since(thread.top->start, end) >= function.long_call && thread.armed;
}

// A thread that has slept will likely do so again. Only a long call asks, so the cost is a small part of its time.
void expect_sleep(Thread& thread, wire::Tally& tally) {
  if (std::exchange(thread.has_slept, false)) tally.slow_path_flags.fetch_or(kAfterSleep);
}

// Returns whether there is no earlier waiting left over for the call that is about to begin.
[[gnu::always_inline]] inline bool settle_after_sleep(Thread& thread, wire::Tally& tally) {
  if ((tally.slow_path_flags.load(std::memory_order_relaxed) & kAfterSleep) == 0) return false;
  tally.slow_path_flags.fetch_and(~kAfterSleep);
  if (!thread.armed) return false;
  const sys::BlockedSignals blocked;
  const Editing editing(thread, own_frame());
  capture_earlier_waiting(thread, callers_registers());
  return true;
}

void after_first_return(const Thread& thread, Function& function) {
  if (function.returned_in.load(std::memory_order_relaxed) == program.generation ||
      function.returned_in.exchange(program.generation) == program.generation) {
    return;
  }
  if (function.waits_for_file && thread.top == thread.scopes && thread.trace.depth == 0) {
    request(&wire::Header::flush);
  }
}

}  // namespace

void enter_new_site(nexus_site* site, ProfiledCall* call, uint64_t frame) {
  call->owner = ProfiledCall::kIgnored;
  if (is_ready()) enter_slowly(site, call, frame);
}

[[gnu::noinline]] void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame) {
  call->owner = ProfiledCall::kIgnored;
  wire::Tally* tally = tally_for(site);
  if (tally == nullptr) return;
  Thread& thread = *current_thread;
  const bool is_settled = settle_after_sleep(thread, *tally);
  open_scope(thread, *tally, *program.profiled.at(state_of(site)), call, frame, false);
  if (is_settled) thread.settled_call = call->start;
}

void exit_slowly(nexus_site* site, ProfiledCall* call) {
  if (state_of(site) < kFirstFunction || call->owner == ProfiledCall::kIgnored ||
      call->owner == ProfiledCall::kSuspended) {
    return;
  }
  // A child that was forked behind libc's back knows nothing of the call.
  if (process().pid == 0) return;
  Function& function = *program.profiled.at(state_of(site));
  wire::Tally* tally = tally_for(site);
  Thread& thread = *current_thread;
  if (thread.tid == 0) return;
  {
    const uint64_t end = function.info.timed != 0 ? read_count() : 0;
    const Editing editing(thread, own_frame());
    if ((thread.top->call & ~Scope::kSlowExit) == reinterpret_cast<uint64_t>(call) &&
        is_long_wall_call(thread, function, end)) {
      if (may_have_waited(thread, end)) {
        const sys::BlockedSignals blocked;
        capture_last_waiting(thread, callers_registers(), end);
      }
      if (tally != nullptr) expect_sleep(thread, *tally);
    }
    if (!close_scope(thread, call, editing.is_nested()) || tally == nullptr) return;
    if (function.info.timed != 0) add_call(thread, function, *tally, call->id, end - call->start);
  }
  after_first_return(thread, function);
}

void exit_long_call(uint64_t duration) {
  Thread& thread = *current_thread;
  Scope& scope = *thread.top;
  wire::Tally& tally = *thread.tallies.at(scope.function);
  const Function& function = *program.profiled.at(scope.function);
  if (const uint64_t end = scope.start + duration; is_long_wall_call(thread, function, end)) {
    if (may_have_waited(thread, end)) {
      const sys::BlockedSignals blocked;
      const Editing editing(thread, own_frame());
      // The fast path has unlisted the call. Any address lists it again.
      scope.call = own_frame();
      capture_last_waiting(thread, callers_registers(), end);
      scope.call = 0;
    }
    expect_sleep(thread, tally);
  }
  add_call(thread, function, tally, scope.start, duration);
  tally.open_since.store(0, std::memory_order_release);
  sys::signal_fence();
  --thread.top;
}

}  // namespace nexus::probe

using nexus::probe::ProfiledCall;

NEXUS_API void nexus_profile_suspend(nexus_site* site, nexus_call* opaque) {
  using namespace nexus::probe;
  auto* call = reinterpret_cast<ProfiledCall*>(opaque);
  if (state_of(site) < kFirstFunction || call->owner == ProfiledCall::kIgnored ||
      call->owner == ProfiledCall::kSuspended) {
    return;
  }
  const uint64_t now = program.profiled.at(state_of(site))->info.timed != 0 ? read_count() : 1;
  bool goes_on = false;
  if (Thread& thread = *current_thread; thread.tid != 0) {
    const Editing editing(thread, own_frame());
    goes_on = close_scope(thread, call, editing.is_nested());
  }
  call->start = now - call->start;
  call->owner = goes_on ? ProfiledCall::kSuspended : ProfiledCall::kIgnored;
}

NEXUS_API void nexus_profile_resume(nexus_site* site, nexus_call* opaque, void* frame) {
  using namespace nexus::probe;
  auto* call = reinterpret_cast<ProfiledCall*>(opaque);
  if (state_of(site) < kFirstFunction || call->owner != ProfiledCall::kSuspended) return;
  if (nexus::wire::Tally* tally = tally_for(site)) {
    open_scope(*current_thread, *tally, *program.profiled.at(state_of(site)), call,
               reinterpret_cast<uint64_t>(frame), true);
  }
}
