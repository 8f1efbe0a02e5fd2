#include "probe/calls/profile_calls.h"

#include <utility>

#include "probe/calls/label_keys.h"
#include "probe/calls/sampling.h"
#include "probe/calls/scope_edits.h"
#include "probe/calls/suspensions.h"
#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/readiness.h"
#include "probe/core/startup.h"
#include "probe/cpu/readings.h"
#include "probe/launch/session.h"
#include "probe/scopes/call_labels.h"
#include "probe/scopes/callers.h"
#include "probe/scopes/durations.h"
#include "probe/sites/sites.h"
#include "probe/unwind/capture.h"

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
    const ProcessLock locked;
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
  if (tally != nullptr && (tally->slow_path_flags.load(std::memory_order_relaxed) & wire::kNeedsSetUp) == 0)
    return tally;
  return current_thread->tid != 0 && session->has_failed ? nullptr : set_up(site);
}

// Lists the thread among the function's callers again, if a sample has found it quiet.
void end_quiet(Thread& thread, wire::Tally& tally, uint32_t function) {
  if ((tally.slow_path_flags.load(std::memory_order_relaxed) & wire::kQuiet) == 0) return;
  tally.slow_path_flags.fetch_and(~wire::kQuiet);
  if (Caller* caller = thread.callers.find(function)) list_caller(*caller);
}

// Reads the clocks as a call begins, so that a sleep before it is not billed to it. If they were read a moment ago, this
// does nothing, and leaves the flag for a later call.
[[gnu::always_inline]] inline void report_start_after_sleep(Thread& thread, wire::Tally& tally) {
  if ((tally.slow_path_flags.load(std::memory_order_relaxed) & wire::kAfterSleep) == 0 ||
      counts_to_ns(since(thread.cpu.read_at, read_count())) < wire::kShortestWait) {
    return;
  }
  tally.slow_path_flags.fetch_and(~wire::kAfterSleep);
  if (!thread.cpu.armed) return;
  const sys::BlockedSignals blocked;
  const Editing editing(thread, own_frame());
  capture(thread, callers_registers(), observe_start(thread, wire::RecordKind::CallStart));
}

// Tells the collector that the thread's top call has ended at the count `end`, where that says more than samples can:
// after a thread's first call, and after a long wall-clock call in which it may have waited.
[[gnu::always_inline]] inline void report_end(Thread& thread, wire::Tally& tally, const Function& function,
                                              uint64_t call, uint64_t end) {
  Scope& scope = *thread.top;
  const bool is_first = call == thread.cpu.first_call;
  const bool is_long = function.long_call != 0 && since(scope.start, end) >= function.long_call;
  if (!thread.cpu.armed || (!is_first && !is_long)) return;
  const uint64_t time = function.info.timed != 0 ? end : read_count();
  const Editing editing(thread, own_frame());
  // Reading the CPU clock often costs the thread its core. That wait comes after the call, so only this record may
  // show the call. The fast path has unlisted it already.
  const Scope ended = scope;
  __atomic_store_n(&scope.call, 0, __ATOMIC_RELAXED);
  const uint64_t cpu_ns = read_cpu_clock();
  if (is_first || has_left_cpu(thread, time, cpu_ns)) {
    const sys::BlockedSignals blocked;
    Observation observation = observe(thread, wire::RecordKind::CallEnd, time, cpu_ns);
    observation.ends_first_call = is_first;
    observation.ended = &ended;
    capture(thread, callers_registers(), observation);
  }
  __atomic_store_n(&scope.call, ended.call, __ATOMIC_RELAXED);
  if (is_first) thread.cpu.first_call = 0;
  // A thread that has slept will likely do so again. Only a long call asks, so the cost is a small part of its time.
  if (is_long && std::exchange(thread.wall.has_slept, false))
    tally.slow_path_flags.fetch_or(wire::kAfterSleep);
}

// A file's first call that ends outside every other waits until the file is there. A suspended call would be held up
// as well, and the file then comes with the next flush.
void await_first_write(const Thread& thread, const Function& function) {
  std::atomic<uint32_t>& written_in = program.profiled.at(function.info.first_of_file)->written_in;
  if (function.waits_for_file && thread.top == thread.scopes && thread.trace.depth() == 0 &&
      written_in.load(std::memory_order_relaxed) != program.generation &&
      written_in.exchange(program.generation) != program.generation && !thread.coroutines.holds_any()) {
    ask_collector(&wire::Header::flush);
  }
}

// Without its record, a slow call would be missing from a trace that keeps only slow calls.
void await_room_for_record(const Thread& thread) {
  if (program.setup.keeps_slow_traces != 0 && program.setup.drops_trace_events == 0 &&
      thread.call_records.ring() != nullptr && thread.call_records.room() < wire::kCallRecordWords)
    await_room(thread.call_records, wire::kCallRecordWords);
}

// Ends a call that is running. Returns whether it has been counted.
[[gnu::always_inline]] inline bool end_call(nexus_site* site, ProfiledCall* call, Suspensions& suspensions) {
  const Function& function = *program.profiled.at(state_of(site));
  wire::Tally* tally = tally_for(site);
  Thread& thread = *current_thread;
  if (thread.tid == 0) return false;
  const uint64_t end = function.info.timed != 0 ? read_count() : 0;
  const auto address = reinterpret_cast<uint64_t>(call);
  if (tally != nullptr && (thread.top->call & ~Scope::kSlowExit) == address)
    report_end(thread, *tally, function, address, end);
  // Its fiber may have got labels on another thread.
  if (tally != nullptr && call->owner != reinterpret_cast<uint64_t>(&thread))
    prepare_counts_if_labelled(thread, function);
  const Editing editing(thread, own_frame());
  wire::LabelsHandle labels = 0;
  const bool is_counted = close_scope(thread, call, editing.is_nested(), labels) && tally != nullptr;
  if (!is_counted || function.info.timed == 0) release_labels(labels);
  if (!is_counted) return false;
  const bool was_sampled = suspensions.was_sampled(thread);
  // In this order the collector cannot find the call both ended and open.
  suspensions.end(since(call->start, end) >= function.slower_than);
  if (function.info.timed == 0) return true;
  await_room_for_record(thread);
  add_call(thread, function, *tally, call->id, end - call->start, was_sampled, labels);
  return true;
}

// `how` is the call's next owner, and `address` that of its co_await, or 0.
void suspend_call(nexus_site* site, nexus_call* opaque, uint64_t how, uint64_t address) {
  auto* call = reinterpret_cast<ProfiledCall*>(opaque);
  if (state_of(site) < kFirstFunction || !call->is_running()) return;
  const Function& function = *program.profiled.at(state_of(site));
  const bool is_timed = function.info.timed != 0;
  Thread& thread = *current_thread;
  const auto key = reinterpret_cast<uint64_t>(call);
  // The call's own clock is read only if it stops here.
  const bool needs_time = function.info.wall != 0 ||
                          (is_timed && (how == ProfiledCall::kSuspended || key == thread.cpu.first_call));
  const uint64_t now = needs_time ? read_count() : 0;
  Suspensions suspensions(*site, *call);
  if (thread.tid != 0) {
    wire::Tally* tally = thread.tallies.find(function.index);
    if (tally != nullptr && (thread.top->call & ~Scope::kSlowExit) == key)
      report_end(thread, *tally, function, key, is_timed ? now : 0);
    if (thread.cpu.first_call == key) thread.cpu.first_call = 0;
    const Editing editing(thread, own_frame());
    if (wire::LabelsHandle labels = 0; close_scope(thread, call, editing.is_nested(), labels)) {
      if (how != ProfiledCall::kDeferred)
        suspensions.suspend(thread, function, now, address, tally != nullptr && !editing.is_nested(), labels);
      if (how == ProfiledCall::kSuspended) call->start = since(call->start, now);
      call->suspend(how, labels);
      return;
    }
  }
  suspensions.end(false);
  call->owner = ProfiledCall::kIgnored;
}

}  // namespace

[[gnu::noinline]] void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame) {
  call->owner = ProfiledCall::kIgnored;
  wire::Tally* tally = is_ready() ? tally_for(site) : nullptr;
  if (tally == nullptr) return;
  Thread& thread = *current_thread;
  const auto address = reinterpret_cast<uint64_t>(call);
  // An earlier call at this address has been left by longjmp.
  if (thread.cpu.first_call == address) thread.cpu.first_call = 0;
  if (std::exchange(thread.cpu.awaits_first_call, false)) thread.cpu.first_call = address;
  end_quiet(thread, *tally, state_of(site));
  report_start_after_sleep(thread, *tally);
  open_scope(thread, *tally, *program.profiled.at(state_of(site)), call, frame, false);
}

void exit_slowly(nexus_site* site, ProfiledCall* call) {
  if (state_of(site) < kFirstFunction) return;
  Suspensions suspensions(*site, *call);
  // A child that was forked behind libc's back knows nothing of the call.
  if (!call->is_running() || process().pid == 0 || !end_call(site, call, suspensions))
    return suspensions.end(false);
  await_first_write(*current_thread, *program.profiled.at(state_of(site)));
}

void finish_exit(uint64_t duration) {
  Thread& thread = *current_thread;
  Scope& scope = *thread.top;
  wire::Tally& tally = *thread.tallies.at(scope.function);
  if (duration < tally.slow_path_threshold && tally.recent_count >= wire::kRecentCalls) {
    add_recent_calls(thread, scope.function, tally, duration);
  } else {
    const Function& function = *program.profiled.at(scope.function);
    report_end(thread, tally, function, reinterpret_cast<uint64_t>(&scope), scope.start + duration);
    await_room_for_record(thread);
    add_call(thread, function, tally, scope.start, duration, was_sampled_since(thread, scope.start),
             detach_labels(thread, scope));
  }
  tally.open_since.store(0, std::memory_order_release);
  sys::signal_fence();
  --thread.top;
}

}  // namespace nexus::probe

using nexus::probe::ProfiledCall;

NEXUS_API void nexus_profile_suspend(nexus_site* site, nexus_call* call) {
  nexus::probe::suspend_call(site, call, ProfiledCall::kSuspended, 0);
}

NEXUS_API void nexus_profile_await(nexus_site* site, nexus_call* call) {
  using namespace nexus::probe;
  suspend_call(site, call, ProfiledCall::kAwaiting,
               cpu::strip_signature(reinterpret_cast<uint64_t>(__builtin_return_address(0))));
}

NEXUS_API void nexus_profile_defer(nexus_site* site, nexus_call* call) {
  nexus::probe::suspend_call(site, call, ProfiledCall::kDeferred, 0);
}

NEXUS_API void nexus_profile_resume(nexus_site* site, nexus_call* opaque, void* frame) {
  using namespace nexus::probe;
  auto* call = reinterpret_cast<ProfiledCall*>(opaque);
  if (state_of(site) < kFirstFunction || !call->is_suspended()) return;
  nexus::wire::Tally* tally = tally_for(site);
  if (tally == nullptr) return;
  Thread& thread = *current_thread;
  thread.cpu.awaits_first_call = false;
  if (call->suspended_labels() != 0) prepare_counts(thread, *program.profiled.at(state_of(site)));
  end_quiet(thread, *tally, state_of(site));
  report_start_after_sleep(thread, *tally);
  Suspensions suspensions(*site, *call);
  // In a child of fork, a call counts from where it first runs there.
  suspensions.resume(open_scope(thread, *tally, *program.profiled.at(state_of(site)), call,
                                reinterpret_cast<uint64_t>(frame), !suspensions.began_before_fork()));
}

NEXUS_API void nexus_after_longjmp(void* frame) {
  using namespace nexus::probe;
  if (!is_ready() || is_setting_up) return;
  Thread& thread = *current_thread;
  if (thread.top == thread.scopes || thread.calls.inherited) return;
  const Editing editing(thread, own_frame());
  const WorkBoundary boundary(thread, editing.is_nested());
  if (!editing.is_nested()) close_stale(thread, nullptr, reinterpret_cast<uint64_t>(frame));
}
