// Taking the sampling signal, and keeping it while the program changes its own signals.
#pragma once

#include "probe/cpu/actions.h"

namespace nexus::probe {

// Chooses the sampling signal and takes it, once. Call it under a ProcessLock, inside a SettingUp.
void install_handler();
// Lets the collector send this process the signal. Call install_handler() first.
void take_signals();

// The rest is for the hooks on libc, and may be called at any time.

// These two surround a change of the signal's action.
void before_action_change(int signal);
void after_action_change(int signal);
// Whether that is the handler which stands in for the default action of SIGIO.
bool is_stand_in(void (*handler)(int));

// glibc puts a handler of its own on the reserved signal as it first cancels a thread. Nexus's goes in front again.
void retake_reserved_signal();
// A raw rt_sigaction of the reserved signal. Returns false if the kernel is to do it.
bool change_reserved_action(const KernelAction* next, KernelAction* old);

}  // namespace nexus::probe
