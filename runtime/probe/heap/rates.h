// The rates at which files want allocations. Safe in signal handlers, unless a function says otherwise.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/core/heap_state.h"

namespace nexus::probe {

// Changes whenever threads may have to sample more finely than they do.
extern constinit std::atomic<uint64_t> heap_epoch;
// Wants every thread's allocations, inside a call or not, while serves_allocations().
extern constinit HeapFile served_heap;

// Begins a file, once in each process. Under a ProcessLock.
void start_heap_file(HeapFile& file, bool wants_all_threads);
void restart_served_heap();
// Makes the file's interval follow its bytes.
void add_sampled_bytes(HeapFile& file, uint64_t bytes);
// The finest rate of the files that want all threads.
uint64_t finest_outside_rate();

}  // namespace nexus::probe
