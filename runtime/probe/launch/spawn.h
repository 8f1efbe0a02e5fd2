// Finding and starting the collector. Under a ProcessLock, with all signals blocked.
#pragma once

namespace nexus::probe {

// The /proc/PID/mem that the collector is given. Returns a descriptor, or a negative errno.
long open_own_memory();

// Learns where this library is. Once per program, since it needs the loader's lock.
void locate_runtime();

// The path of `nexus`, or null with a warning.
const char* find_collector();

// False, with a warning, if a child would harm the program.
bool can_spawn();

// False under `nexus run`, if descriptor 2 is not stderr, or if someone may be waiting for this process to close it.
bool collector_may_hold_stderr();
// The same for the trace lines that go through the collector with `listen`, which are the program's own output.
bool collector_may_trace_to_stderr();

// Starts the collector so that the program sees no child: no SIGCHLD, and nothing for wait(). Returns 0 or a negative errno.
// A failure that comes later is left in Header::start_error. `trace` is the descriptor for the trace, or -1.
long spawn_collector(const char* path, int memory, int trace);

// Whether an orphan, such as a collector, may become a child of this process.
bool adopts_orphans();

}  // namespace nexus::probe
