// What a thread's first call of a function sets up: its tally, and the sampling of the thread. All of it runs inside a SettingUp.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// Makes everything ready for the thread's calls of the function, and returns their tally, or null.
wire::Tally* prepare_calls(Thread& thread, Function& function);

// Makes sure that the thread is sampled from here on. Sampling has started before.
void sample_thread(Thread& thread);

// In a child of fork: starts recording the calls that were open in the parent.
// `interrupted` is where a signal has found the thread, if one has.
void take_over_inherited(Thread& thread, const wire::Registers* interrupted = nullptr);

}  // namespace nexus::probe
