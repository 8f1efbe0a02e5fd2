// Loading, thread ends, fork and exit.
#include "probe/launch/lifecycle.h"

#include <nexus/abi.h>
#include <pthread.h>

#include <cstdlib>
#include <cstring>

#include "probe/calls/sampling.h"
#include "probe/calls/scopes.h"
#include "probe/core/lock.h"
#include "probe/core/readiness.h"
#include "probe/core/startup.h"
#include "probe/cpu/timers.h"
#include "probe/launch/session.h"
#include "probe/trace/trace_calls.h"
#include "probe/wall/watcher.h"

namespace nexus::probe {
namespace {

// A child that runs this long inside its parent's scope is not just about to exec, and gets a file of its own.
constexpr uint64_t kBusyChild = 10 * sys::kMillisecond;

void close_all_scopes(Thread& thread) {
  close_departed(thread);
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (scope->is_open()) abandon(thread, *scope);
  }
}

void on_thread_end(void* /*thread*/) {
  Thread& thread = *current_thread;
  if (thread.tid == 0) return;
  close_traced_calls(thread);
  const SettingUp setting_up;
  close_all_scopes(thread);
  unwatch_thread(thread);
  release_thread(thread);
}

void on_busy_child() {
  if (!current_thread->inherited) return;
  const SettingUp setting_up;
  // This is a signal handler, where no thread can be started.
  process().in_handler = true;
  take_over_inherited(*current_thread);
  process().in_handler = false;
}

void inherit_scopes(const Scope* parents) {
  Thread* thread = nullptr;
  for (const Scope* scope = parents + 1; scope->call != 0; ++scope) {
    if (!scope->is_open()) continue;
    if (thread == nullptr) thread = start_process() ? start_thread() : nullptr;
    if (thread == nullptr) return;
    *++thread->top = *scope;
    thread->top->call |= Scope::kSlowExit;
  }
  if (thread == nullptr) return;
  thread->inherited = true;
  signal_after(*thread, kBusyChild, wire::SignalValue::Forked);
}

void on_fork_child() {
  const SettingUp setting_up;
  Thread& parent = *current_thread;
  forget_thread();
  if (Process& self = process(); self.pid != 0) {
    unmap_session(self);
    std::memset(static_cast<void*>(&self), 0, sizeof self);
  }
  if (&parent == current_thread) return;
  std::memset(static_cast<void*>(&parent), 0, sizeof parent);
  inherit_scopes(scopes_of(parent));
}

constinit nexus_site whole_program{NEXUS_SITE_NEW, NEXUS_ABI_VERSION, 0, "main", nullptr, nullptr, nullptr};
constinit nexus_call whole_program_call{};

[[gnu::constructor(101)]] void on_load() {
  note_ready();
  note_loading();
  if (secure_getenv(wire::kRunWholeVariable) == nullptr) return;
  // A frame that is on no stack can never be taken for one that longjmp has left.
  static uint64_t frame[2];
  nexus_profile_enter(&whole_program, &whole_program_call, frame);
}

// Runs after the program's atexit functions and static destructors.
[[gnu::destructor(101)]] void on_exit() {
  Process* self = current_process.load();
  if (self == nullptr || is_setting_up) return;
  if (Thread& thread = *current_thread; thread.tid != 0) {
    close_traced_calls(thread);
    const SettingUp setting_up;
    close_all_scopes(thread);
  }
  self->exiting.store(true);
  if (self->shared.load() != nullptr && self->pid == sys::process_id()) request(&wire::Header::finish);
}

}  // namespace

void watch_lifecycle() {
  program.on_busy_child = on_busy_child;
  program.has_thread_key = pthread_key_create(&program.thread_key, on_thread_end) == 0;
  pthread_atfork(nullptr, nullptr, on_fork_child);
}

}  // namespace nexus::probe
