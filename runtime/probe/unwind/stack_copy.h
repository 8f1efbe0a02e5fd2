// Copies the stack where the probe has no rule to walk on, so that the collector can finish the walk from the unwind tables.
// Safe in signal handlers.
#pragma once

#include "probe/core/thread.h"
#include "probe/system/stack_memory.h"
#include "probe/unwind/record_builder.h"

namespace nexus::probe {

// Adds a copy of the stack from the frame `at` on. Where frame pointers lead on from the end of the copy, up to
// `depth_left` of their frames are added too.
void add_stack_copy(Thread& thread, RecordBuilder& record, StackReader& stack, const wire::Registers& at,
                    size_t depth_left);

}  // namespace nexus::probe
