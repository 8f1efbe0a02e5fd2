// A child of fork starts afresh, inside the calls that the forking thread had open.
#include <pthread.h>

#include <cstring>

#include "probe/calls/inherited_labels.h"
#include "probe/calls/sampling.h"
#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/cpu/timers.h"
#include "probe/launch/session.h"
#include "probe/lifecycle/lifecycle.h"
#include "probe/scopes/work_sums.h"

namespace nexus::probe {
namespace {

// Another thread may fork at the same time, but has the same id to tell.
void before_fork() {
  if (is_setting_up || !make_process()) return;
  process().has_forked.store(true);
  program.forking_pid.store(sys::process_id(), std::memory_order_relaxed);
  save_labels_for_child();
  begin_fork();
}

void resume_parent() {
  end_fork();
  drop_labels_for_child();
}

// This may be a signal handler, or a fork handler under the allocator's lock.
void take_over(const wire::Registers* interrupted) {
  const SettingUp setting_up;
  callers_signal_mask = 0;  // The mask here is a handler's or libc's, not the program's.
  take_over_inherited(*current_thread, interrupted);
}

void on_busy_child(const wire::Registers& interrupted) {
  if (current_thread->calls.inherited) take_over(&interrupted);
}

// In the child, the call counts from the fork.
void inherit(const Scope& scope) {
  Thread* thread = start_process() ? start_thread() : nullptr;
  if (thread == nullptr || thread->top >= thread->last) return;
  Scope& own = *++thread->top = scope;
  own.call |= Scope::kSlowExit;
  own.labels = 0;  // It gets them again as it is taken over.
  own.id = own.start = program.profiled.at(scope.function)->info.timed != 0 ? count_in_handler() : 1;
  thread->calls.inherited = true;
}

void inherit_scopes(const Scope* parents) {
  // Whichever thread has forked, the child is part of the whole program.
  const Scope* whole = whole_program_scope();
  if (whole != nullptr) inherit(*whole);
  for (size_t index = 1; parents != nullptr && parents[index].call != 0; ++index) {
    const Scope& scope = parents[index];
    // A call that awaits the forking coroutine is suspended, and counts in the child from where it resumes.
    if (scope.is_open() && !is_whole_program(scope) && (scope.call & wire::kAwaitedScope) == 0)
      inherit(scope);
  }
  Thread& thread = *current_thread;
  if (!thread.calls.inherited) return;
  // A child often resets all handlers before it execs, and such a signal would then kill it.
  if (wire::is_programs_real_time(program.setup.signal)) return;
  // A child of a whole program may become a daemon whose first thread never runs again.
  session->starts_at_fork = whole != nullptr;
  if (whole != nullptr) return take_over(nullptr);
  signal_after(thread, wire::kBusyChild, wire::SignalValue::Forked);
}

void start_child() {
  if (distance_to_process.load() == 0) return;
  const SettingUp setting_up;
  Thread& parent = *current_thread;
  forget_thread();
  const bool was_known = &parent != current_thread;
  if (process().pid != 0 || process().has_forked.load()) wipe_process();
  end_fork();
  if (was_known) std::memset(static_cast<void*>(&parent), 0, sizeof parent);
  // The child's work counts from here.
  std::ranges::fill(work_counters, 0);
  inherit_scopes(was_known ? scopes_of(parent) : nullptr);
  listen_in_child();
}

}  // namespace

void watch_forks() {
  program.on_busy_child = on_busy_child;
  pthread_atfork(before_fork, resume_parent, start_child);
}

void take_over_before_exit() {
  if (current_thread->calls.inherited && sys::read_clock(CLOCK_PROCESS_CPUTIME_ID) >= wire::kBusyChild)
    take_over(nullptr);
}

}  // namespace nexus::probe
