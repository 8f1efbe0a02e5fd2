// Loading, thread ends and exit.
#include "probe/lifecycle/lifecycle.h"

#include <cxxabi.h>
#include <pthread.h>

#include <cstdlib>

#include "probe/core/lock.h"
#include "probe/core/readiness.h"
#include "probe/core/startup.h"
#include "probe/cpu/handler.h"
#include "probe/cpu/signal_stack.h"
#include "probe/heap/heap.h"
#include "probe/hooks/libc_hooks.h"
#include "probe/hooks/wake_hooks.h"
#include "probe/launch/session.h"
#include "probe/launch/spawn.h"
#include "probe/modules/namespaces.h"
#include "probe/scopes/scopes.h"
#include "probe/scopes/work_sums.h"
#include "probe/trace/trace_calls.h"

namespace nexus::probe {
namespace {

// A call on a fiber's stack may go on after its thread has ended, and is then timed where it ends.
void close_all_scopes(Thread& thread, bool fibers_go_on) {
  close_departed(thread);
  bill_work(thread);
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (!scope->is_open() || (fibers_go_on && is_whole_program(*scope))) continue;
    fibers_go_on && !thread.stack.contains(scope->frame) ? mark_closed(thread, *scope)
                                                         : abandon(thread, *scope);
  }
}

void on_thread_end(void* value) {
  // Setting the key again puts this off until the destructors of the program's keys have run.
  if (value != &program && pthread_setspecific(program.thread_key, &program) == 0) return;
  release_signal_stack();
  Thread& thread = *current_thread;
  if (thread.tid == 0) return;
  close_traced_calls(thread);
  const SettingUp setting_up;
  stop_sampling(thread);
  close_all_scopes(thread, true);
  // The whole program's call outlives a main thread that ends first, and keeps its slot.
  if (innermost_scope(thread) == nullptr) release_thread(thread);
}

void finish_recording() {
  if (is_setting_up) return;
  take_over_before_exit();
  if (Thread& thread = *current_thread; thread.tid != 0) {
    close_traced_calls(thread);
    const SettingUp setting_up;
    if (thread.cpu.armed) stop_sampling(thread);
    close_all_scopes(thread, false);
  }
  if (counts_work() && process().is_callers()) bill_work_of_other_threads();
  process().exiting.store(true);
  if (process().shared.load() == nullptr || !process().is_callers()) return;
  if (traces_to_file()) ask_collector(&wire::Header::finish_trace);
  ask_collector(&wire::Header::finish);
}

// Exit handlers run in the reverse order of their registration, and one of them runs every library's destructors. The
// handler that the runtime's constructor registers follows all later ones, and the one that its destructor registers
// follows the other libraries' destructors. Whichever comes last ends the recording.
constinit std::atomic<int> exit_handlers_left = 2;
constinit bool is_in_programs_namespace = false;

void on_exit_handler(void* /*unused*/) {
  if (exit_handlers_left.fetch_sub(1) == 1) finish_recording();
}

// Unlike with atexit, the handler belongs to no library, and so does not run among that library's destructors.
void add_exit_handler() {
  // In another namespace the runtime has a libc of its own, whose exit handlers never run.
  if (!is_in_programs_namespace || abi::__cxa_atexit(on_exit_handler, nullptr, nullptr) != 0)
    on_exit_handler(nullptr);
}

constinit bool is_second_copy = false;

[[gnu::constructor(101)]] void on_load() {
  is_second_copy = hand_over_to_first_copy();
  if (is_second_copy) return;
  note_ready();
  note_loading();
  is_in_programs_namespace = Namespace::of_program().is_own();
  add_exit_handler();
  at_quick_exit(finish_recording);
  hook_libc();
  hook_wakes_if_asked();
  hook_heap_if_asked();
  enter_whole_program();
  listen_if_asked();
}

[[gnu::destructor(101)]] void on_unload() {
  if (is_second_copy) return;
  report_unmatched_globs();
  add_exit_handler();
}

}  // namespace

void watch_lifecycle() {
  program.has_thread_key = pthread_key_create(&program.thread_key, on_thread_end) == 0;
  program.hook_wakes = hook_wakes_now;
  watch_forks();
  locate_runtime();
}

}  // namespace nexus::probe
