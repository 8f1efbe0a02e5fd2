#pragma once

#include <csignal>

#include "probe/core/thread.h"

namespace nexus::probe {

// Gives the collector the calling thread's last reading, and ends its samples. Signals must be blocked.
void stop_sampling(Thread& thread);

// The handler of the sampling signal. It must run with all signals blocked. It takes no lock, but for once in a
// child of fork, where it starts the child's collector through Program::on_busy_child.
void handle_signal(int signal, siginfo_t* info, void* context);

}  // namespace nexus::probe
