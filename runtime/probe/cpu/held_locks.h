// For locks=on: the stacks of holders that run. The watcher lists the locks whose holders it has found running, and a
// thread that holds one of them at a sample says so. So a stack is never a holder's only because it was a moment ago.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

bool was_seen_holding_lock(const Thread& thread);

// Sends a record for each listed lock that the calling thread holds. Signals must be blocked.
void report_held_locks(Thread& thread, const wire::Registers& registers);

}  // namespace nexus::probe
