// Samples run on an alternate signal stack, so they need no room on the program's stack, which may be a fiber's of a few
// kilobytes. A thread that has no such stack of its own gets one of Nexus's. So does a thread whose own may be freed
// or shared while it is still set, which harms no program until a signal uses it. Safe in signal handlers.
#pragma once

#include <csignal>

#include "probe/core/work_points.h"

namespace nexus::probe {

// The top of a stack's memory. A new thread finds there what it is to run.
struct SignalStack {
  uintptr_t mark;
  size_t size;
  void* (*start)(void*);
  void* argument;
  Lineage lineage;
};

// A stack for a thread that is about to be made, or null. The second gives it back if the thread never comes to be.
SignalStack* take_signal_stack(size_t least_size = 0);
void give_back(SignalStack& stack);
// Makes it the new thread's alternate stack. That thread calls this first.
void adopt_signal_stack(SignalStack& stack);

// Makes sure that the calling thread has an alternate stack. A handler passes its context, since the return from a
// handler restores the stack that is noted there.
void ensure_signal_stack(ucontext_t* context = nullptr);
// Runs `function` where a sample would run. Signals must be blocked.
void run_on_signal_stack(void (*function)(void*), void* argument);
// Gives the stack back as the thread ends. The thread gets no other.
void release_signal_stack();

// sigaltstack as the program sees it: Nexus's stack does not show, and serves whenever the program's cannot. Returns 0
// or a negative errno.
long change_alternate_stack(const stack_t* next, stack_t* old);
// Call it after the program has changed a signal's action. It puts the program's own stack back if that action needs it.
void reconsider_alternate_stack(int signal);

}  // namespace nexus::probe
