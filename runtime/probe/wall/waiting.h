// For clock=wall: the time that a thread has waited for a CPU. Nobody can see the stack of such a thread, so the
// time goes to the first one that the thread shows afterwards: at a sample, at a tick, or as its call ends.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "wire/record.h"

namespace nexus::probe {

// A wait this long stays with its own call. Shorter ones go to whichever call is sampled next, which evens out.
constexpr uint64_t kLongWait = 250'000;

// Like capture(), with the waiting since the last time. Without a weight, only a long wait is worth a stack.
void capture_with_waiting(Thread& thread, const wire::Registers& registers, uint64_t weight_ns,
                          uint64_t cpu_ns);

// For a call that is about to begin, so that its own waits can be told from the clocks. Signals must be blocked.
void capture_earlier_waiting(Thread& thread, const wire::Registers& registers);

// Whether the next is worth blocking signals for.
bool may_have_waited(const Thread& thread, uint64_t end);
// For the thread's innermost call, which has ended at the count `end` and is still listed. Signals must be blocked.
void capture_last_waiting(Thread& thread, const wire::Registers& registers, uint64_t end);

}  // namespace nexus::probe
