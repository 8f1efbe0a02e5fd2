// Sends the events of sampled blocks. They wait for room, as long as the collector makes progress. Safe in signal
// handlers.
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
// Free, Resize or ResizeFailed, of a block that was sampled.
void send_block_event(wire::HeapEventKind kind, const void* block);

}  // namespace nexus::probe
