// CPU-time timers. Current kernels signal them as the thread returns to user code, so they cut no wait short.
// Each fires once and the handler sets it again. Signals must be blocked.
//
// Only the program itself can make such a timer, and no other signal could wake one of its threads for that without
// harm. So a thread that may be wanted later, and that no perf event can reach, keeps its timer on standby.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

// The CPU time from one of a thread's ticks to the next.
uint64_t tick_interval();

// Starts the ticks of the calling thread, whose clocks read `now`.
void arm(Thread& thread, const wire::Readings& now);
void await_tick(const Thread& thread);

// Signals the calling thread once, after it has run for `cpu_ns`. Call delete_timer() before arm().
void signal_after(Thread& thread, uint64_t cpu_ns, wire::SignalValue value);

// Whether threads that are not sampled need a timer all the same.
bool threads_need_standby();
// Has the calling thread, which is not sampled, ask again after some CPU time whether it is wanted.
void stand_by(Thread& thread);
// Sets every thread's timer for the next tick.
void signal_all_threads();
// Deletes the timers of all threads, for good.
void delete_all_timers();

// Gives a timer to each thread that the collector has found and cannot reach itself.
void serve_timer_requests();
void delete_requested_timer(int timer);

}  // namespace nexus::probe
