// Switches the recording of memory on. Until then nothing is hooked. It runs inside a SettingUp and outside
// Process::lock, and the first use takes the loader's lock.
#pragma once

#include "probe/core/program.h"

namespace nexus::probe {

// As the runtime is loaded, outside a SettingUp. Later the program may have copied pointers to the allocator, or be a
// child of fork in which the loader's lock is held for good.
void hook_heap_if_asked();

// Before a function is published. If the allocator cannot be seen, the function goes on without `memory`.
void watch_heap_for(Function& function);

// While a window is open, every thread's allocations are sampled, inside a call or not. Windows may overlap. Opening
// one returns false, after one warning, if the allocator cannot be seen. The process must have its collector.
bool open_heap_window();
void close_heap_window();

}  // namespace nexus::probe
