// The thread's side of wire/wait_gate.h: hooks on the functions of libc that a signal could cut short.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// Call it as the runtime is loaded. Where perf events are sure to work, only exec needs a hook.
void hook_waits();

// Returns whether the calling thread has taken the gate.
bool enter_gate(wire::ThreadSlot& slot);
void leave_gate();

// Calls the function with the gate held. While the gate is closed that is a jump, and leaves no frame.
template <class Function, class... Arguments>
[[gnu::always_inline]] inline long call_behind_gate(Function function, Arguments... arguments) {
  wire::ThreadSlot* const slot = current_thread->shared;
  if (slot == nullptr || slot->gate.load(std::memory_order_relaxed) == wire::WaitGate::Closed) [[likely]]
    return function(arguments...);
  const bool holds_gate = enter_gate(*slot);
  const long result = function(arguments...);
  if (holds_gate) leave_gate();
  return result;
}

}  // namespace nexus::probe
