#pragma once

#include <csignal>

namespace nexus::probe {

// The handler of the sampling signal. It takes no lock, and must run with all signals blocked.
void handle_signal(int signal, siginfo_t* info, void* context);

}  // namespace nexus::probe
