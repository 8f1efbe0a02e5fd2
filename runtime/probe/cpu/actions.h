// What Nexus must know and change of the program's signal actions. Safe in signal handlers.
#pragma once

#include "probe/core/per_process.h"
#include "probe/system/signal_action.h"

namespace nexus::probe {

struct Signals {
  std::atomic<bool> are_taken;        // the collector may send this process the sampling signal
  std::atomic<uint32_t> action_lock;  // of Program::host_action; held with signals blocked
};
extern constinit PerProcess<Signals> signals;

// Replaces `expected`, unless another thread has installed a third action just now.
void replace_action(int signal, const KernelAction& expected, const KernelAction& action);

// Whether the kernel throws the signal away under that action.
bool is_ignored(int signal, const KernelAction& action);

// Has the signal's default action happen once the handler that calls this returns.
void raise_by_default(int signal);

// A thread has an alternate stack that is too small for a sample on top of a handler. From now on, the handlers that run
// on alternate stacks block the sampling signal.
void keep_samples_out_of_handlers();
// After keep_samples_out_of_handlers(), these add the sampling signal to the mask of one such handler, or of all.
void shield_handler(int signal);
void shield_all_handlers();
// Unblocks the sampling signal before an exec. A handler that execs or jumps out leaves it blocked, and a pending one would
// kill the next program.
void lift_shield();

}  // namespace nexus::probe
