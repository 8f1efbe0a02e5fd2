// For locks=on: takes the stack of a running thread that holds a lock which others wait for. The watcher lists such locks,
// and the thread checks during its sample that it is the owner, so the stack is one at which the lock was really held.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

bool was_seen_holding_lock(const Thread& thread);

// Sends a record for each listed lock that the calling thread holds. Signals must be blocked.
void report_held_locks(Thread& thread, const wire::Registers& registers);

}  // namespace nexus::probe
