// Starting to sample. All of it runs inside a SettingUp.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// In Tally::slow_path_flags, where it stays: the function is timed by CLOCK_MONOTONIC.
constexpr uint64_t kSlowClock = 2;
// In Tally::slow_path_flags, for one call: it may begin after a sleep, which would hide its waits for a CPU.
constexpr uint64_t kAfterSleep = 4;

// Makes everything ready for the thread's calls of the function, and returns their tally, or null.
wire::Tally* prepare_calls(Thread& thread, Function& function);

// Makes sure that the thread is sampled from here on. Sampling has started before. False if the next call
// must ask again.
bool sample_thread(Thread& thread, bool wall);

// In a child of fork: starts recording the calls that were open in the parent.
void take_over_inherited(Thread& thread);

}  // namespace nexus::probe
