// With `listen`, a process has its collector and takes the sampling signal from the start, so that a request finds both.

#include "probe/core/demand.h"
#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/cpu/install_handler.h"
#include "probe/cpu/signal_stack.h"
#include "probe/cpu/timers.h"
#include "probe/heap/heap.h"
#include "probe/launch/session.h"
#include "probe/lifecycle/lifecycle.h"
#include "probe/sites/waking.h"

namespace nexus::probe {
namespace {

// Returns false if there is no collector.
bool take_signals_for_requests() {
  const ProcessLock locked;
  if (!start_session()) return false;
  install_handler();
  // A child often resets all handlers before it execs, and such a signal would then kill it.
  if (program.setup.forked == 0 || !wire::is_programs_real_time(program.setup.signal)) take_signals();
  return true;
}

void start_listening() {
  const bool has_collector = take_signals_for_requests();
  inherit_met_sites();
  if (!has_collector) return;
  offer_allocations();
  let_collector_see_sleeps();
  if (Thread* thread = signals->are_taken.load() ? start_thread() : nullptr) {
    ensure_signal_stack();
    serve_timer_requests();
    if (!thread->cpu.armed && !thread->calls.inherited) stand_by(*thread);
  }
  shared().demand.is_ready.store(1);
  ring_doorbell();
}

}  // namespace

// Without it, the options are not read before a first call.
void listen_if_asked() {
  if (!options_mention("listen")) return;
  const SettingUp setting_up;
  if (start_process() && listens()) start_listening();
}

void listen_in_child() {
  if (!listens() || !start_process()) return;
  session->starts_at_fork = true;
  start_listening();
}

}  // namespace nexus::probe
