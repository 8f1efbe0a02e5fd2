// Loading, thread ends and exit.
#include "probe/launch/lifecycle.h"

#include <nexus/abi.h>
#include <pthread.h>

#include "probe/calls/sampling.h"
#include "probe/calls/scopes.h"
#include "probe/core/lock.h"
#include "probe/core/readiness.h"
#include "probe/core/startup.h"
#include "probe/cpu/handler.h"
#include "probe/cpu/timers.h"
#include "probe/demand/listen.h"
#include "probe/heap/heap.h"
#include "probe/launch/fork.h"
#include "probe/launch/session.h"
#include "probe/launch/unmatched_globs.h"
#include "probe/launch/whole_program.h"
#include "probe/trace/trace_calls.h"
#include "probe/wall/watcher.h"

namespace nexus::probe {
namespace {

// A call on a fiber's stack may go on after its thread has ended, and is then timed where it ends.
void close_all_scopes(Thread& thread, bool fibers_go_on) {
  close_departed(thread);
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (!scope->is_open() || (fibers_go_on && is_whole_program(*scope))) continue;
    fibers_go_on && !thread.stack.contains(scope->frame) ? mark_closed(thread, *scope)
                                                         : abandon(thread, *scope);
  }
}

void on_thread_end(void* /*thread*/) {
  Thread& thread = *current_thread;
  if (thread.tid == 0) return;
  close_traced_calls(thread);
  const SettingUp setting_up;
  stop_sampling(thread);
  close_all_scopes(thread, true);
  unwatch_thread(thread);
  // The whole program's call outlives a main thread that ends first, and keeps its slot.
  if (innermost_scope(&thread) == nullptr) release_thread(thread);
}

[[gnu::constructor(101)]] void on_load() {
  note_ready();
  note_loading();
  watch_forks();
  keep_watcher_while_thread_lives();
  hook_heap_if_asked();
  enter_whole_program();
  listen_if_asked();
}

// Runs after the program's atexit functions and static destructors.
[[gnu::destructor(101)]] void on_exit() {
  report_unmatched_globs();
  Process* self = current_process.load();
  if (self == nullptr || is_setting_up) return;
  take_over_before_exit();
  if (Thread& thread = *current_thread; thread.tid != 0) {
    close_traced_calls(thread);
    const SettingUp setting_up;
    if (thread.cpu.armed) stop_sampling(thread);
    close_all_scopes(thread, false);
  }
  self->exiting.store(true);
  if (self->shared.load() != nullptr && self->pid == sys::process_id()) request(&wire::Header::finish);
}

}  // namespace

void watch_lifecycle() {
  program.has_thread_key = pthread_key_create(&program.thread_key, on_thread_end) == 0;
  watch_forks();
}

}  // namespace nexus::probe
