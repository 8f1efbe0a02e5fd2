#include "probe/demand/listen.h"

#include <cstdlib>
#include <cstring>

#include "probe/core/file_name.h"
#include "probe/core/lock.h"
#include "probe/core/process_lock.h"
#include "probe/core/startup.h"
#include "probe/cpu/install_handler.h"
#include "probe/demand/demand.h"
#include "probe/demand/waking.h"
#include "probe/heap/heap.h"
#include "probe/launch/session.h"
#include "probe/launch/whole_program.h"
#include "probe/wall/watcher.h"

namespace nexus::probe {
namespace {

// A child often resets all handlers before it execs, and Nexus's spare signal would then kill it.
void offer_signal() {
  const ProcessLock locked;
  if (process().takes_signals.load()) return;
  install_handler();
  if (program.setup.forked == 0 || program.setup.programs_signal == 0) take_signals();
}

void do_without_watcher() {
  offer_signal();
  shared().demand.watcher.store(wire::WatcherState::Absent);
  ring_doorbell();
}

void start_listening(bool may_start_thread) {
  {
    const ProcessLock locked;
    if (!start_session()) return;
  }
  offer_allocations();
  Thread* thread = may_start_thread ? start_thread() : nullptr;
  if (thread == nullptr || !watch_thread(*thread) || process().watcher_runs.load() == 0) do_without_watcher();
}

}  // namespace

// Without it, the options are not read before a first call.
void listen_if_asked() {
  const char* text = secure_getenv("NEXUS_OPTIONS");
  if (text == nullptr || std::strstr(text, "listen") == nullptr) return;
  const SettingUp setting_up;
  if (!start_process() || !listens()) return;
  note_allocator();
  start_listening(true);
}

void listen_in_child() {
  if (!listens() || !start_process()) return;
  process().starts_at_fork = true;
  start_listening(uses_libc_malloc());
}

void meet_demand() {
  wire::Demand* wanted = demand();
  if (wanted == nullptr) return;
  if (window_wants_samples()) offer_signal();
  // The originals may change at any moment.
  Globs globs;
  std::memcpy(globs, wanted->globs, sizeof globs);
  for (wire::Glob& glob : globs) glob.text[wire::kGlobSize - 1] = '\0';
  apply_globs(globs);
}

void drop_demand() {
  if (demand() == nullptr) return;
  apply_globs({});
  do_without_watcher();
}

}  // namespace nexus::probe
