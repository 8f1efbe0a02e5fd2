// With `listen`, the hooks themselves follow what the collector's requests want. Lock-free, and safe wherever malloc is.
#pragma once

#include "probe/core/process.h"
#include "probe/heap/rates.h"

namespace nexus::probe {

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

// Starts the window's rate again from its finest. Of several threads, one does.
inline void take_up_request() {
  auto expected = wire::AllocationDemand::New;
  if (shared().demand.wants_allocations.compare_exchange_strong(expected, wire::AllocationDemand::Met))
    restart_served_heap();
}

// While it is open, every thread's allocations are sampled, inside a call or not.
inline bool serves_allocations() {
  return program.setup.listen.follows_heap != 0 || allocation_demand() != wire::AllocationDemand::None;
}

}  // namespace nexus::probe
