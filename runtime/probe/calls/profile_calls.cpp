#include "probe/calls/profile_calls.h"

#include <utility>

#include "probe/calls/label_keys.h"
#include "probe/calls/sampling.h"
#include "probe/calls/scope_edits.h"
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

[[gnu::noinline]] void resolve(nexus_site& site) {
  if (current_thread->tid != 0 && session->has_failed) return;
  const SettingUp setting_up;
  if (!start_process() || state_of(&site) != NEXUS_SITE_NEW) return;
  const ProcessLock locked;
  resolve_profile_site(site);
}

// Lists the thread among the function's callers again, if a sample has found it quiet.
void end_quiet(Thread& thread, wire::Tally& tally, uint32_t function) {
  if ((tally.slow_path_flags.load(std::memory_order_relaxed) & wire::kQuiet) == 0) return;
  tally.slow_path_flags.fetch_and(~wire::kQuiet);
  if (Caller* caller = thread.callers.find(function)) list_caller(*caller);
}

// Reads the clocks as a call begins, so that a sleep before it is not billed to it. If they were read a moment ago, this
// does nothing, and leaves the flag for a later call.
void report_start_after_sleep(Thread& thread, wire::Tally& tally, const wire::Registers& caller) {
  if ((tally.slow_path_flags.load(std::memory_order_relaxed) & wire::kAfterSleep) == 0 ||
      counts_to_ns(since(thread.cpu.read_at, read_count())) < wire::kShortestWait) {
    return;
  }
  tally.slow_path_flags.fetch_and(~wire::kAfterSleep);
  if (!thread.cpu.armed) return;
  const sys::BlockedSignals blocked;
  const Editing editing(thread, own_frame());
  capture(thread, caller, observe_start(thread, wire::RecordKind::CallStart));
}

// Ends a call that is running. Returns whether it has been counted.
[[gnu::always_inline]] inline bool end_call(nexus_site* site, ProfiledCall* call) {
  const Function& function = *program.profiled.at(state_of(site));
  wire::Tally* tally = tally_for(site);
  Thread& thread = *current_thread;
  if (thread.tid == 0) return false;
  const uint64_t end = function.info.timed != 0 ? read_count() : 0;
  const auto address = reinterpret_cast<uint64_t>(call);
  if (tally != nullptr && (thread.top->call & ~Scope::kSlowExit) == address)
    report_end(thread, *tally, function, address, end, callers_registers());
  // Its fiber may have got labels on another thread.
  if (tally != nullptr && call->owner != reinterpret_cast<uint64_t>(&thread))
    prepare_counts_if_labelled(thread, function);
  const Editing editing(thread, own_frame());
  wire::LabelsHandle labels = 0;
  const bool is_counted = close_scope(thread, call, editing.is_nested(), labels) && tally != nullptr;
  if (!is_counted || function.info.timed == 0) release_labels(labels);
  if (!is_counted || function.info.timed == 0) return is_counted;
  await_room_for_record(thread);
  add_call(thread, function, *tally, call->id, end - call->start, was_sampled_since(thread, call->id),
           labels);
  return true;
}

}  // namespace

[[gnu::noinline]] wire::Tally* set_up_tally(const Function& function) {
  if (is_setting_up || (current_thread->tid != 0 && session->has_failed)) return nullptr;
  const SettingUp setting_up;
  Thread* thread = start_process() ? start_thread() : nullptr;
  if (thread == nullptr) return nullptr;
  take_over_inherited(*thread);
  return prepare_calls(*thread, *program.profiled.at(function.index));
}

wire::Tally* tally_for(nexus_site* site) {
  if (state_of(site) == NEXUS_SITE_DORMANT || is_setting_up) return nullptr;
  if (state_of(site) == NEXUS_SITE_NEW) resolve(*site);
  return state_of(site) >= kFirstFunction ? tally_for(*program.profiled.at(state_of(site))) : nullptr;
}

[[gnu::noinline]] void report_start(Thread& thread, wire::Tally& tally, uint32_t function,
                                    const wire::Registers& caller) {
  end_quiet(thread, tally, function);
  report_start_after_sleep(thread, tally, caller);
}

[[gnu::noinline]] void send_end(Thread& thread, wire::Tally& tally, bool is_first, bool is_long, uint64_t end,
                                const wire::Registers& caller) {
  Scope& scope = *thread.top;
  const Editing editing(thread, own_frame());
  // Reading the CPU clock often costs the thread its core. That wait comes after the call, so only this record may
  // show the call. The fast path has unlisted it already.
  const Scope ended = scope;
  __atomic_store_n(&scope.call, 0, __ATOMIC_RELAXED);
  const uint64_t cpu_ns = read_cpu_clock();
  if (is_first || has_left_cpu(thread, end, cpu_ns)) {
    const sys::BlockedSignals blocked;
    Observation observation = observe(thread, wire::RecordKind::CallEnd, end, cpu_ns);
    observation.ends_first_call = is_first;
    observation.ended = &ended;
    capture(thread, caller, observation);
  }
  __atomic_store_n(&scope.call, ended.call, __ATOMIC_RELAXED);
  if (is_first) thread.cpu.first_call = 0;
  // A thread that has slept will likely do so again. Only a long call asks, so the cost is a small part of its time.
  if (is_long && std::exchange(thread.wall.has_slept, false))
    tally.slow_path_flags.fetch_or(wire::kAfterSleep);
}

[[gnu::noinline]] void await_room_for_record(const Thread& thread) {
  if (program.setup.keeps_slow_traces != 0 && program.setup.drops_trace_events == 0 &&
      thread.call_records.ring() != nullptr && thread.call_records.room() < wire::kCallRecordWords)
    await_room(thread.call_records, wire::kCallRecordWords);
}

[[gnu::noinline]] void await_first_write(const Thread& thread, const Function& function) {
  std::atomic<uint32_t>& written_in = program.profiled.at(function.info.first_of_file)->written_in;
  if (function.waits_for_file && thread.top == thread.scopes && thread.trace.depth() == 0 &&
      written_in.load(std::memory_order_relaxed) != program.generation &&
      written_in.exchange(program.generation) != program.generation &&
      !thread.coroutines.call_entries.holds_any()) {
    ask_collector(&wire::Header::flush);
  }
}

[[gnu::noinline]] void enter_slowly(nexus_site* site, ProfiledCall* call, uint64_t frame) {
  call->owner = ProfiledCall::kIgnored;
  wire::Tally* tally = is_ready() ? tally_for(site) : nullptr;
  if (tally == nullptr) return;
  Thread& thread = *current_thread;
  const auto address = reinterpret_cast<uint64_t>(call);
  // An earlier call at this address has been left by longjmp.
  if (thread.cpu.first_call == address) thread.cpu.first_call = 0;
  if (std::exchange(thread.cpu.awaits_first_call, false)) thread.cpu.first_call = address;
  report_start(thread, *tally, state_of(site), callers_registers());
  open_scope(thread, *tally, *program.profiled.at(state_of(site)), call, frame);
}

void exit_slowly(nexus_site* site, ProfiledCall* call) {
  // A child that was forked behind libc's back knows nothing of the call.
  if (state_of(site) < kFirstFunction || call->owner == ProfiledCall::kIgnored || process().pid == 0) return;
  if (end_call(site, call)) await_first_write(*current_thread, *program.profiled.at(state_of(site)));
}

void finish_exit(uint64_t duration) {
  Thread& thread = *current_thread;
  Scope& scope = *thread.top;
  wire::Tally& tally = *thread.tallies.at(scope.function);
  if (duration < tally.slow_path_threshold && tally.recent_count >= wire::kRecentCalls) {
    add_recent_calls(thread, scope.function, tally, duration);
  } else {
    const Function& function = *program.profiled.at(scope.function);
    report_end(thread, tally, function, reinterpret_cast<uint64_t>(&scope), scope.start + duration,
               callers_registers());
    await_room_for_record(thread);
    add_call(thread, function, tally, scope.start, duration, was_sampled_since(thread, scope.start),
             detach_labels(thread, scope));
  }
  tally.open_since.store(0, std::memory_order_release);
  sys::signal_fence();
  --thread.top;
}

}  // namespace nexus::probe

NEXUS_API void nexus_after_longjmp(void* frame) {
  using namespace nexus::probe;
  if (!is_ready() || is_setting_up) return;
  Thread& thread = *current_thread;
  if (thread.top == thread.scopes || thread.calls.inherited) return;
  const Editing editing(thread, own_frame());
  const WorkBoundary boundary(thread, editing.is_nested());
  if (!editing.is_nested()) close_stale(thread, nullptr, reinterpret_cast<uint64_t>(frame));
}
