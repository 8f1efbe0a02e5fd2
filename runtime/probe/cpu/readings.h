// Reads a thread's own clocks for a record. Each reading is a system call, so this decides which are worth making.
// Safe in signal handlers. Signals must be blocked, except for the two functions that change nothing.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {

inline uint64_t read_cpu_clock() { return sys::read_clock(CLOCK_THREAD_CPUTIME_ID); }

// Whether the thread has been off its CPU since a record last counted its switches. `time` is a count.
bool has_left_cpu(const Thread& thread, uint64_t time, uint64_t cpu_ns);

// `time` must have been read before the CPU clock, since reading that can cost the thread its turn. Adds the thread's
// switches if a wall-clock profile needs them to tell sleeps from waits for a CPU.
Observation observe(Thread& thread, wire::RecordKind kind, uint64_t time, uint64_t cpu_ns);
// Observes the thread now, with the user and system times that tell what a tick has met.
Observation observe_fully(Thread& thread, wire::RecordKind kind);
// Observes it before a call, so that a wait which the reading brings about comes before the call too.
Observation observe_start(Thread& thread, wire::RecordKind kind);

Observation observe_tick(Thread& thread);
Observation observe_perf_sample(Thread& thread);

}  // namespace nexus::probe
