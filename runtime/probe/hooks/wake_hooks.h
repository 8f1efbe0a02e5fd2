// For waits=on: hooks on the functions through which one thread waits for another, and through which the other wakes it.
// A program has them only if it asks for waits=on or `listen`.
#pragma once

namespace nexus::probe {

// Call it as the runtime is loaded, so that the waits that begin before the first profiled call are known too.
void hook_wakes_if_asked();
// For a function whose option was not in sight then. Call it without a ProcessLock.
void hook_wakes_now();

}  // namespace nexus::probe
