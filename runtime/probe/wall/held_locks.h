// For locks=on: the stacks of holders that run. The watcher lists the locks whose holders it has found running, and a
// thread that holds one of them at a sample says so. So a stack is never a holder's only because it was a moment ago.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "wire/record.h"

namespace nexus::probe {

// These two are for the watcher alone.
void ask_holders_for_samples(uint64_t lock, uint64_t address_of_owner, uint32_t holder);
void stop_asking_quiet_holders();

// Sends a record for each listed lock that the calling thread holds. Signals must be blocked.
void report_held_locks(Thread& thread, const wire::Registers& registers);

}  // namespace nexus::probe
