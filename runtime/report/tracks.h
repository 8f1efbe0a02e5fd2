// A profile as a trace: a track for each thread, with its stacks over time and its wake-ups, and tracks for the slowest calls.
#pragma once

#include "profile/profile.h"
#include "profile/slice_writer.h"

namespace nexus::report {

// The profile must have times, and its default type must be in nanoseconds. A thread's outermost slices add up to its
// part of that type. Time 0 is the profile's start.
void write_tracks(const profile::Profile& profile, profile::SliceWriter& slices);

// The id of a thread of the profile's, which is the process's if its main thread was sampled.
uint32_t lowest_tid(const profile::Profile& profile);

}  // namespace nexus::report
