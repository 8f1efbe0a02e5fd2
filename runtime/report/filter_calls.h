// Narrows a profile's calls to those with some values of the program's labels.
#pragma once

#include "profile/profile.h"
#include "report/filter.h"

namespace nexus::report {

// Whether a slow call has the values that the filter wants of the program's labels.
bool has_labels(const Filter& filter, const profile::SlowCall& call);

// Calls are counted by one key at a time. So a function is left out if it lacks a key, or if two keys both narrow it.
// What is not counted by value is left out too: allocations, sizes and other keys. Nexus's own labels change nothing.
void keep_labelled_calls(const Filter& filter, profile::Profile& profile);

}  // namespace nexus::report
