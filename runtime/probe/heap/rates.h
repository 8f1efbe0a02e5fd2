// How finely the output files and HTTP requests want allocations to be sampled. Safe in signal handlers, unless a function says otherwise.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/core/heap_state.h"
#include "probe/core/process.h"

namespace nexus::probe {

// Changes whenever threads may have to sample more finely than they do.
extern constinit std::atomic<uint64_t> heap_epoch;
// Stands for the HTTP requests. It wants every thread's allocations while serves_allocations() holds.
extern constinit HeapFile served_heap;

// Begins a file, once in each process. Under a ProcessLock.
void start_heap_file(HeapFile& file, bool wants_all_threads);
void restart_served_heap();
// Makes the file's interval follow its bytes.
void add_sampled_bytes(HeapFile& file, uint64_t bytes);
// The finest rate of the files that want all threads.
uint64_t finest_outside_rate();

// Some function has `memory`, or all of the heap is followed.
extern constinit std::atomic<bool> always_sees_allocations;

[[gnu::always_inline]] inline wire::AllocationDemand allocation_demand() {
  const wire::Header* header = process().shared.load(std::memory_order_acquire);
  return header != nullptr ? header->demand.wants_allocations.load(std::memory_order_relaxed)
                           : wire::AllocationDemand::None;
}

// Whether the hooks have nothing to do for an allocation.
[[gnu::always_inline]] inline bool hooks_are_idle() {
  return allocation_demand() == wire::AllocationDemand::None &&
         !always_sees_allocations.load(std::memory_order_relaxed);
}

[[gnu::always_inline]] inline bool has_new_request() {
  return allocation_demand() == wire::AllocationDemand::New;
}

// Starts the served heap's rate again from its finest. If several threads call this, only one does it.
inline void take_up_request() {
  auto expected = wire::AllocationDemand::New;
  if (shared().demand.wants_allocations.compare_exchange_strong(expected, wire::AllocationDemand::Met))
    restart_served_heap();
}

// Whether every thread's allocations are sampled for HTTP requests, inside a call or not.
inline bool serves_allocations() {
  return program.setup.listen.follows_heap != 0 || allocation_demand() != wire::AllocationDemand::None;
}

}  // namespace nexus::probe
