#include "probe/coroutines/stretches.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "probe/calls/label_keys.h"
#include "probe/calls/scope_edits.h"
#include "probe/core/demand.h"
#include "probe/coroutines/await_tree.h"
#include "probe/coroutines/waits.h"
#include "probe/scopes/call_labels.h"
#include "probe/scopes/durations.h"

namespace nexus::probe {
namespace {

using Cause = StretchEnd::Cause;
using wire::Stopwatch;

// The clock that stands still while nothing is sampled.
uint64_t sampled(uint64_t count) {
  return wire::sampled_count(shared(),
                             window->is_set ? wire::count_in_window(shared(), program.setup, count) : count);
}

// Threads read the clock before they have the lock, and a call's events must still be in order.
uint64_t advance(CoroutineCall& call, uint64_t now) {
  return call.changed_at = std::max(call.changed_at, now);
}

void set_waited(CoroutineCall& call, Stopwatch waited) {
  call.waited = waited;
  if (call.link != nullptr) call.shared().waited.store(waited, std::memory_order_relaxed);
}

void set_duration(CoroutineCall& call, Stopwatch duration) {
  call.duration = duration;
  if (call.link != nullptr) call.shared().duration.store(duration, std::memory_order_relaxed);
}

// See wire::call_id.
uint64_t unused_count(const Function& function, uint64_t now) {
  uint64_t latest = function.latest_id.load(std::memory_order_relaxed);
  while (!function.latest_id.compare_exchange_weak(latest, std::max(now, latest + 1),
                                                   std::memory_order_relaxed)) {
  }
  return std::max(now, latest + 1);
}

void start_clock(CoroutineCall& call, uint64_t now) {
  call.id = call.function->slower_than != 0 ? unused_count(*call.function, now) : now;
  call.duration = Stopwatch::running_since(now);
}

// With threads=all, every thread is sampled from here until mark_not_open, also while the call is on none.
void mark_open(const Thread& thread, CoroutineCall& call) {
  const wire::FunctionInfo& info = call.function->info;
  // A plain CPU profile has only the running stretches, and what runs beside them.
  if (info.all_threads == 0 || (info.wall == 0 && info.slower_than_ns == 0) || call.open_in != nullptr)
    return;
  call.open_in = thread.tallies.find(call.function->index);
  if (call.open_in != nullptr) call.open_in->open_coroutines.fetch_add(1, std::memory_order_relaxed);
}

void mark_not_open(CoroutineCall& call) {
  if (call.open_in != nullptr)
    std::exchange(call.open_in, nullptr)->open_coroutines.fetch_sub(1, std::memory_order_relaxed);
}

// Lets the collector see the call while it is on no thread.
[[gnu::noinline]] void share_call(Thread& thread, CoroutineCall& call) {
  constexpr PoolShape kShape{sizeof(PoolItem), sizeof(wire::CoroutineCall), wire::BlockKind::CoroutineCalls};
  const wire::FunctionInfo& info = call.function->info;
  if (info.timed == 0 && info.wall == 0) return;
  call.link = thread.coroutines.call_entries.take(kShape, thread.slot);
  if (call.link == nullptr) {
    if (info.wall != 0 && thread.outlet.ring.ring() != nullptr) thread.outlet.ring.count_loss();
    return;
  }
  wire::CoroutineCall& entry = call.shared();
  set_duration(call, call.duration);
  set_waited(call, Stopwatch::stopped_at(0));
  entry.ended_at.store(0, std::memory_order_relaxed);
  entry.function = call.function->index;
  entry.tid = thread.tid;
  entry.thread = thread.name;
  entry.number = call.link->number;
  entry.labels.store(0, std::memory_order_relaxed);
  entry.call.store(call.id, std::memory_order_release);
}

void share_labels(CoroutineCall& call) {
  if (call.labels != 0 && call.link != nullptr)
    call.shared().labels.store(label_set_of(labels_at(call.labels)), std::memory_order_relaxed);
}

uint64_t scope_key(Coroutine& coroutine, const Part& part) {
  return &part == &coroutine.own() ? reinterpret_cast<uint64_t>(coroutine.state)
                                   : reinterpret_cast<uint64_t>(&part) + wire::kAwaitedScope;
}

// A file has each wait once. An outer call takes it, if that is sure to be kept whenever this one is.
bool is_covered(const Coroutine& coroutine, const Part& part) {
  const wire::FunctionInfo& info = part.function->info;
  return (coroutine.used & (part.bit - 1)) != 0 &&
         std::any_of(coroutine.parts, &part, [&](const Part& outer) {
           if (outer.call == nullptr || !outer.is_inside) return false;
           const wire::FunctionInfo& other = outer.function->info;
           return other.first_of_file == info.first_of_file && other.wall != 0 &&
                  other.slower_than_ns <= info.slower_than_ns;
         });
}

// Some libraries do not resume the innermost coroutine, and destroy it instead.
[[gnu::noinline]] void add_busy_time_to(Thread& thread, const Part& part, uint64_t counts) {
  const Part* innermost = part.waiting != nullptr || part.awaiter == nullptr ? &part : part.awaiter;
  while (part.waiting != nullptr && innermost->awaited.first != nullptr &&
         innermost->awaited.first->waiting != nullptr)
    innermost = innermost->awaited.first;
  if (innermost->waiting != nullptr) add_busy_time(thread, *part.call, *innermost->waiting, counts);
}

// A thread that sleeps inside a call holds up its loop. One that sleeps elsewhere most likely has nothing to do.
// The kernel counts a thread's sleeps but does not time them. The first sample with the present count came after the last.
[[gnu::noinline]] void look_for_sleep(Thread& thread, uint64_t now, bool was_in_call) {
  CoroutineState& state = thread.coroutines;
  rusage usage{};
  const bool is_known = sys::call(SYS_getrusage, RUSAGE_THREAD, &usage) == 0;
  const auto sleeps = static_cast<uint64_t>(usage.ru_nvcsw);
  const bool has_slept = std::exchange(state.sleeps, sleeps) != sleeps || !is_known;
  if (state.busy_until != 0 && (was_in_call || !has_slept)) return;
  const bool was_sampled = is_known && thread.wall.sleeps == sleeps;
  sys::signal_fence();
  const uint64_t awake_since = was_sampled ? thread.wall.awake_since : 0;
  if (awake_since == 0 || awake_since > state.busy_until)
    state.busy_since = awake_since != 0 ? awake_since : now;
}

// Whether the thread's last event is long enough ago for a sleep.
bool may_have_slept(const CoroutineState& state, uint64_t now) {
  return since(state.busy_until, now) > state.shortest_pause;
}

[[gnu::noinline]] bool was_called_in_call(const Coroutine& coroutine) {
  return coroutine.is_called && std::ranges::any_of(coroutine.outer->parts, [](const Part& part) {
           return part.is_running && part.function->info.wall != 0;
         });
}

// Nobody tells when a coroutine became ready. It cannot have been before its thread last had nothing to do.
[[gnu::flatten]] void note_busy_time(Thread& thread, const Part& part, uint64_t now) {
  CoroutineState& state = thread.coroutines;
  if (may_have_slept(state, now)) [[unlikely]]
    look_for_sleep(thread, now, was_called_in_call(*part.coroutine));
  state.busy_until = now;
  const uint64_t from = std::max(state.busy_since, part.call->waiting_since);
  if (since(from, now) > 2 * state.shortest_pause && part.call->waited.is_running())
    add_busy_time_to(thread, part, since(sampled(from), sampled(now)));
}

// Returns whether the part is to have a scope.
[[gnu::flatten]] bool resume_part(CoroutineEvent& event, Coroutine& coroutine, Part& part, uint64_t traits,
                                  Scope& scope) {
  CoroutineCall& call = *part.call;
  const CallLock lock(call);
  if (call.serial != part.serial) {
    drop_part(part);
    return false;
  }
  const bool counts_waits = part.is_inside && part.function->info.wall != 0;
  if (counts_waits) note_busy_time(event.thread, part, event.now());
  const uint64_t waited = counts_waits ? event.waited(call) : 0;
  end_await(part, (traits & NEXUS_COROUTINE_DESTROYED) != 0, waited);
  if (!part.is_inside) return false;

  if (counts_waits) set_waited(call, Stopwatch::stopped_at(waited));
  if (&part == &coroutine.own() && !call.duration.is_running()) {
    coroutine.has_run ? set_duration(call, call.duration.started(event.now()))
                      : start_clock(call, event.now());
    mark_open(event.thread, call);
  }
  ++call.running;
  part.is_running = true;
  part.labels = call.labels;
  // A call that is not timed has no id of its own.
  const bool is_timed = part.function->info.timed != 0;
  scope = {scope_key(coroutine, part), coroutine.frame,      0,          is_timed ? event.now() : 1,
           is_timed ? call.id : 1,     part.function->index, call.labels};
  return true;
}

// Returns the labels that the scope has been given in this stretch, if the call had none.
[[gnu::flatten]] wire::LabelsHandle close_scope_of(CoroutineEvent& event, Coroutine& coroutine,
                                                   const Part& part) {
  Thread& thread = event.thread;
  const uint64_t key = scope_key(coroutine, part);
  const Function& function = *part.function;
  if ((thread.top->call & ~Scope::kSlowExit) == key) {
    const bool needs_time =
        function.info.timed != 0 && (function.long_call != 0 || key == thread.cpu.first_call);
    report_end(thread, *thread.tallies.at(function.index), function, key, needs_time ? event.now() : 0,
               event.caller);
  }
  if (thread.cpu.first_call == key) thread.cpu.first_call = 0;
  // A fiber may have carried the coroutine here.
  const bool has_moved = coroutine.thread != nullptr && coroutine.thread != &thread;
  const wire::LabelsHandle labels =
      has_moved ? close_from_afar(*coroutine.thread, key) : close_stretch(thread, key);
  return labels != part.labels ? labels : 0;
}

// What is left to do for a call that has ended, once its lock is free.
struct EndedCall {
  const Function* function = nullptr;
  uint64_t id = 0;
  uint64_t duration = 0;
  wire::LabelsHandle labels = 0;
  bool was_sampled = false;
};

EndedCall end_call(CoroutineEvent& event, Part& root) {
  CoroutineCall& call = *root.call;
  const Function& function = *call.function;
  const uint64_t duration = call.duration.read(event.now());
  const bool is_kept = root.waits != nullptr && duration >= function.slower_than;
  release_waits(root.waits, is_kept);
  mark_not_open(call);
  // The tally gets the call only after this, so the collector cannot find it both ended and open.
  if (is_kept) {
    share_labels(call);
    set_waited(call, Stopwatch::stopped_at(event.waited(call)));
    call.shared().ended_at.store(event.now(), std::memory_order_release);
  } else if (call.link != nullptr) {
    call.link->entry->store(0, std::memory_order_release);
  }
  if (call.link != nullptr) call.link->release();
  ++call.serial;
  return {&function, call.id, duration, call.labels, call.was_sampled};
}

[[gnu::noinline]] void count_call(Thread& thread, const EndedCall& call) {
  const Function& function = *call.function;
  wire::Tally* tally = tally_for(function);
  if (tally == nullptr || function.info.timed == 0) return release_labels(call.labels);
  if (call.labels != 0) prepare_counts(thread, function);
  await_room_for_record(thread);
  add_call(thread, function, *tally, call.id, call.duration, call.was_sampled, call.labels);
}

[[gnu::flatten]] void begin_waiting(CoroutineEvent& event, Coroutine& coroutine, Part& part,
                                    const StretchEnd& end, uint64_t waited) {
  const uint64_t function = coroutine.is_profiled() ? coroutine.own().function->index : 0;
  part.place = (end.cause == Cause::Awaits ? end.place : coroutine.opening) | function << wire::kPlaceBits;
  if (end.cause == Cause::Awaits) return begin_await(event.thread, part, end.number, end.words, waited);
  if (part.is_inside) begin_wait(event.thread, part, waited);
}

[[gnu::flatten]] void stop_running(CoroutineEvent& event, Coroutine& coroutine, Part& part, Cause cause) {
  CoroutineCall& call = *part.call;
  Thread& thread = event.thread;
  call.was_sampled |= was_sampled_since(thread, coroutine.resumed_at);
  const bool is_root = &part == &coroutine.own();
  const bool waits = !is_root || cause == Cause::Awaits || cause == Cause::Interrupted;
  if (!waits) mark_not_open(call);
  if (is_root && cause == Cause::Defers) call.duration = Stopwatch::stopped_at(0);
  if (is_root && cause == Cause::Yields) set_duration(call, call.duration.stopped(event.now()));
  if (is_root && cause != Cause::Defers && cause != Cause::Exits && call.link == nullptr)
    share_call(thread, call);
  if (cause != Cause::Exits) share_labels(call);
  --call.running;
  if (part.function->info.wall == 0) return;
  if (may_have_slept(thread.coroutines, event.now())) [[unlikely]]
    look_for_sleep(thread, event.now(), true);
  thread.coroutines.busy_until = event.now();
  // A coroutine that the call has given up may still be running after the call has yielded.
  if (call.running == 0 && waits && call.duration.is_running() && !is_covered(coroutine, part)) {
    call.waiting_since = advance(call, event.now());
    set_waited(call, call.waited.started(sampled(call.waiting_since)));
  }
}

[[gnu::flatten]] void suspend_part(CoroutineEvent& event, Coroutine& coroutine, Part& part,
                                   const StretchEnd& end) {
  const bool was_running = std::exchange(part.is_running, false);
  wire::LabelsHandle labels = was_running ? close_scope_of(event, coroutine, part) : 0;
  CoroutineCall& call = *part.call;
  EndedCall ended;
  {
    const CallLock lock(call);
    const bool is_stale = call.serial != part.serial;
    if (!is_stale) {
      if (call.labels == 0) std::swap(call.labels, labels);
      const uint64_t waited = event.waited(call);
      if (was_running) stop_running(event, coroutine, part, end.cause);
      // A fiber or a signal handler has hidden the resumption.
      if (part.place != 0) end_await(part, false, waited);
      if (end.cause == Cause::Awaits || end.cause == Cause::Interrupted)
        begin_waiting(event, coroutine, part, end, waited);
      if (end.cause == Cause::Yields || end.cause == Cause::Exits)
        finish_part(part, end.cause == Cause::Exits);
      if (end.cause == Cause::Exits && &part == &coroutine.own()) ended = end_call(event, part);
    }
    if (is_stale || end.cause == Cause::Exits) drop_part(part);
  }
  if (labels != 0) release_labels(labels);
  if (ended.function == nullptr) return;
  call.release();
  count_call(event.thread, ended);
}

[[gnu::noinline]] void prepare_for(Thread& thread, const Part& part, const wire::Registers& caller) {
  if (!__atomic_load_n(&part.is_inside, __ATOMIC_RELAXED)) return;
  if (wire::Tally* tally = tally_for(*part.function))
    report_start(thread, *tally, part.function->index, caller);
  thread.cpu.awaits_first_call = false;
}

[[gnu::noinline]] void begin_first_stretch(Thread& thread) {
  constexpr uint64_t kShortestSleepNs = 50'000;
  thread.coroutines.shortest_pause = ns_to_counts(kShortestSleepNs);
  if (thread.shared != nullptr)
    thread.shared->coroutine = reinterpret_cast<uint64_t>(&thread.coroutines.shown);
}

}  // namespace

[[gnu::flatten]] uint64_t CoroutineEvent::waited(CoroutineCall& call) {
  return call.waited.read(call.waited.is_running() ? sampled(advance(call, now())) : 0);
}

bool begin_call(Thread& thread, Coroutine& coroutine, const Function& function, uint64_t start) {
  auto* call =
      static_cast<CoroutineCall*>(thread.coroutines.calls.take({sizeof(CoroutineCall)}, thread.slot));
  if (call == nullptr) return false;
  call->was_sampled = false;
  call->labels = 0;
  call->function = &function;
  call->changed_at = start;
  call->waited = Stopwatch::stopped_at(0);
  call->busy = call->running = call->branches = 0;
  call->unawaited = {};
  call->link = nullptr;
  call->open_in = nullptr;
  start_clock(*call, start);
  mark_open(thread, *call);
  begin_part(coroutine.own(), coroutine, *call);
  coroutine.own().is_inside = true;
  return true;
}

void prepare_stretch(Thread& thread, Coroutine& coroutine, const wire::Registers& caller) {
  for (unsigned left = coroutine.used; left != 0; left &= left - 1) {
    const Part& part = coroutine.outermost(left);
    const wire::Tally* known = thread.tallies.find(part.function->index);
    if (known == nullptr || known->slow_path_flags.load(std::memory_order_relaxed) != 0) [[unlikely]]
      prepare_for(thread, part, caller);
  }
}

[[gnu::flatten]] void begin_stretch(CoroutineEvent& event, Coroutine& coroutine, uint64_t traits) {
  Thread& thread = event.thread;
  bool is_shown = coroutine.is_called;
  for (unsigned left = coroutine.used; left != 0; left &= left - 1) {
    Part& part = coroutine.outermost(left);
    Scope scope;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    if (!resume_part(event, coroutine, part, traits, scope)) continue;
    coroutine.resumed_at = scope.start;
    if (!std::exchange(is_shown, true))
      thread.coroutines.shown.awaiter =
          reinterpret_cast<uint64_t>(__atomic_load_n(&part.awaiter, __ATOMIC_RELAXED));
    wire::Tally* tally = thread.tallies.find(scope.function);
    if (tally == nullptr) continue;
    if (thread.coroutines.shortest_pause == 0) [[unlikely]]
      begin_first_stretch(thread);
    if (scope.labels != 0) prepare_counts(thread, *part.function);
    open_stretch(thread, *tally, scope);
  }
}

[[gnu::flatten]] void end_stretch(CoroutineEvent& event, Coroutine& coroutine, const StretchEnd& end) {
  const bool concerns_all = end.cause != Cause::Defers && end.cause != Cause::Interrupted;
  for (unsigned left = coroutine.used; left != 0; left &= ~Coroutine::innermost(left)) {
    Part& part = coroutine.outermost(Coroutine::innermost(left));
    if (concerns_all || part.is_running) suspend_part(event, coroutine, part, end);
  }
}

}  // namespace nexus::probe
