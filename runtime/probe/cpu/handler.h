// The handler of the sampling signal, which decides for each signal whether to take a sample and when the next is due.
#pragma once

#include <csignal>

#include "probe/core/thread.h"

namespace nexus::probe {

// Gives the collector the calling thread's last reading, and ends its samples. Signals must be blocked.
void stop_sampling(Thread& thread);

// A new thread calls this before its own code. If the collector could not reach it later, it gets a standby timer.
void meet_new_thread();

// The handler of the sampling signal. It must run with all signals blocked that have handlers. A sample takes no lock, but for once in a
// child of fork, where it starts the child's collector through Program::on_busy_child.
void handle_signal(int signal, siginfo_t* info, void* context);

}  // namespace nexus::probe
