// Adds the work that a thread has counted to the calls that it works for. Safe in signal handlers.
//
// Unless a function says otherwise, the thread is the calling one, and is inside an Editing or has its signals blocked.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

// What counted code subtracts from. They start at 0, so a thread's first work calls the runtime.
extern NEXUS_THREAD_LOCAL int64_t work_counters[NEXUS_WORK_COUNTERS];
extern NEXUS_THREAD_LOCAL Lineage lineage;

// Bills the work since the last time. This comes before each change of the thread's scopes or of what it carries.
void bill_work(Thread& thread);
// Starts or stops the counters. This comes after such a change.
void follow_work(Thread& thread);

inline bool counts_work() { return program.counts_work.load(std::memory_order_relaxed); }

// Sets the counters that have run out to their next points, and returns the work that a stack here stands for.
uint64_t pass_work_points(Thread& thread);

// For a thread that has no slot, and works for no call.
void stop_work_counters();
// The function around a whole program, if all threads work for it. Else null.
const Function* function_of_all_threads();

// Other threads may still hold work as the program ends.
void bill_work_of_other_threads();

// A call's work so far follows it from one value of a label to another.
void move_work(LabelCounts& counts, uint32_t key, wire::ValueId from, wire::ValueId to, uint64_t work);

}  // namespace nexus::probe
