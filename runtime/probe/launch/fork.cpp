#include "probe/launch/fork.h"

#include <pthread.h>

#include <cstring>
#include <utility>

#include "probe/calls/sampling.h"
#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/cpu/timers.h"
#include "probe/launch/session.h"
#include "probe/launch/whole_program.h"
#include "probe/wall/watcher.h"

namespace nexus::probe {
namespace {

// A child that runs this long inside its parent's scope is not just about to exec, and gets a file of its own.
constexpr uint64_t kBusyChild = 10 * sys::kMillisecond;

// What the forking thread holds from before the fork until after it.
struct Fork {
  bool holds_lock;
  uint64_t signal_mask;
};
NEXUS_THREAD_LOCAL Fork this_fork;

// Waits until no other thread is setting anything up. A handler that made a first call meanwhile would wait for its
// own thread, so only the sampling signal gets through.
void before_fork() {
  Process* self = is_setting_up ? nullptr : make_process();
  if (self == nullptr) return;
  uint64_t signals = ~sys::signal_bit(33);
  if (program.handler_installed) signals &= ~sys::signal_bit(static_cast<int>(program.setup.signal));
  sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &signals, &this_fork.signal_mask, 8);
  is_setting_up = true;
  lock(self->lock);
  this_fork.holds_lock = true;
}

void after_fork() {
  if (!std::exchange(this_fork.holds_lock, false)) return;
  unlock(process().lock);
  is_setting_up = false;
  sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &this_fork.signal_mask, 0, 8);
}

void on_busy_child(const wire::Registers& interrupted) {
  // The child may be forking in its turn.
  if (is_setting_up && current_thread->calls.inherited)
    return signal_after(*current_thread, kBusyChild, wire::SignalValue::Forked);
  if (!current_thread->calls.inherited) return;
  const SettingUp setting_up;
  // This is a signal handler, where no thread can be started.
  process().in_handler = true;
  take_over_inherited(*current_thread, &interrupted);
  process().in_handler = false;
}

// In the child, the call counts from the fork.
void inherit(const Scope& scope) {
  Thread* thread = start_process() ? start_thread() : nullptr;
  if (thread == nullptr || thread->top >= thread->last) return;
  Scope& own = *++thread->top = scope;
  own.call |= Scope::kSlowExit;
  own.id = own.start = program.profiled.at(scope.function)->info.timed != 0 ? count_in_handler() : 1;
  thread->calls.inherited = true;
}

void inherit_scopes(const Scope* parents) {
  // Whichever thread has forked, the child is part of the whole program.
  const Scope* whole = whole_program_scope();
  if (whole != nullptr) inherit(*whole);
  for (size_t index = 1; parents != nullptr && parents[index].call != 0; ++index) {
    if (parents[index].is_open() && !is_whole_program(parents[index])) inherit(parents[index]);
  }
  Thread& thread = *current_thread;
  if (!thread.calls.inherited) return;
  signal_after(thread, kBusyChild, wire::SignalValue::Forked);
  // A daemon makes no call that could start the watcher later.
  if (whole != nullptr && program.profiled.at(whole->function)->info.wall != 0) watch_thread(thread);
}

void start_child() {
  Process* self = current_process.load();
  if (self == nullptr) return;
  const SettingUp setting_up;
  Thread& parent = *current_thread;
  forget_thread();
  const bool was_known = &parent != current_thread;
  if (self->pid != 0) {
    unmap_session(*self);
    std::memset(static_cast<void*>(self), 0, sizeof *self);
  }
  self->lock.store(0);
  if (was_known) std::memset(static_cast<void*>(&parent), 0, sizeof parent);
  inherit_scopes(was_known ? scopes_of(parent) : nullptr);
}

}  // namespace

void watch_forks() {
  if (std::exchange(program.on_busy_child, on_busy_child) != nullptr) return;
  pthread_atfork(before_fork, after_fork, [] {
    start_child();
    after_fork();
  });
}

}  // namespace nexus::probe
