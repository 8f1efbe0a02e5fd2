// The trees of waits in a call with clock=wall. The caller holds the call's lock. `now` is a reading of its clock of waits.
#pragma once

#include "probe/coroutines/records.h"

namespace nexus::probe {

// Starts the wait at the part's place, provided that its awaiter has one.
void begin_wait(Thread& thread, Part& part, uint64_t now);
// Stops it, and moves the waits of the coroutine that has ended last into it.
void end_wait(Part& part, uint64_t now);
// Marks `counts` of a wait as spent while its thread was busy.
void add_busy_time(Thread& thread, CoroutineCall& call, Wait& wait, uint64_t counts);

// The sum of a list of waits that have ended.
uint64_t total_of(const Wait* waits);

// Gives back a list of waits with all that lie in them. If they are `kept`, the collector frees their entries.
void release_waits(Wait* waits, bool are_kept = false);

}  // namespace nexus::probe
