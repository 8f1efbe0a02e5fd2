// Switches the recording of memory on. Without `memory` or `listen` nothing is hooked. It runs inside a SettingUp and outside
// a ProcessLock, and the first use takes the loader's lock.
#pragma once

#include "probe/core/program.h"

namespace nexus::probe {

// Call it as the runtime is loaded, outside a SettingUp. Later the hooks cost more, and the program may be a child of fork in
// which the loader's lock is held for good.
void hook_heap_if_asked();

// Hooks the allocator for a function with `memory`, before that is published. If the allocator cannot be seen, the function goes on without `memory`.
void watch_heap_for(Function& function);

// With `listen`, once the process has its collector: tells it whether allocations can be served. It takes no lock.
void offer_allocations();

}  // namespace nexus::probe
