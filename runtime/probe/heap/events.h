// Tells the collector of the allocation and the freeing of sampled blocks, and of samples of work. The events wait for
// room, as long as the collector makes progress. It takes no lock and as a rule no system call, and is safe in signal
// handlers, also in one that interrupts it.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "probe/heap/marks.h"
#include "wire/heap.h"

namespace nexus::probe {

extern constinit Marks sampled_blocks;

// `caller` is where the allocator will return to. The record lists the thread's scopes only if `is_sampling`.
void send_allocation(Thread& thread, const wire::HeapEvent& event, const wire::Registers& caller,
                     bool is_sampling);
// `caller` is where counted code has passed points that stand for `weight` units of work.
void send_work(Thread& thread, uint64_t weight, const wire::Registers& caller);
// Free, Resize or ResizeFailed, of a block that was sampled.
void send_block_event(wire::HeapEventKind kind, uint64_t address);

}  // namespace nexus::probe
