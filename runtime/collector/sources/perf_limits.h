// Where and how often the kernel lets a thread be sampled, and how large perf's rings may be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>

namespace nexus::collector {

using Cpus = std::set<int>;

// The online CPUs that a thread may run on now, by its affinity and its cpuset. The id 0 is the calling thread's.
Cpus cpus_of_thread(uint32_t tid);
// Those of all threads of a process.
Cpus cpus_of_process(uint32_t pid);
size_t online_cpus();

uint64_t kernel_tick_ns();
// The shortest period that kernel.perf_event_max_sample_rate does not throttle.
uint64_t shortest_perf_period_ns();

// Any user may lock this much for each online CPU, unless kernel.perf_event_mlock_kb has been changed.
constexpr size_t kRingAllowance = size_t{512} << 10;
// What may be locked beyond those allowances.
size_t lockable_bytes();

}  // namespace nexus::collector
