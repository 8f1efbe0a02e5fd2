// CPU-time timers. Current kernels signal them as the thread returns to user code, so they cut no wait short.
// Each fires once and the handler sets it again, so a program that takes the signal over is not flooded.
// Signals must be blocked.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

// The CPU time from one of a thread's ticks to the next.
uint64_t tick_interval();

// Starts the ticks of the calling thread, whose clocks read `now`.
void arm(Thread& thread, const wire::Readings& now);
void disarm(Thread& thread);
void await_tick(const Thread& thread);
void delete_timer(Thread& thread);

// Signals the calling thread once, after it has run for `cpu_ns`. Call delete_timer() before arm().
void signal_after(Thread& thread, uint64_t cpu_ns, wire::SignalValue value);

// Gives a timer to each thread that the collector has found and cannot reach itself.
void serve_timer_requests();
// Does the same for a lock's holder that the watcher has found, unless that has such a timer already.
void signal_holder(uint32_t tid);
void delete_requested_timer(int timer);

}  // namespace nexus::probe
