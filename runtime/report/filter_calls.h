// Narrows a profile's calls to those with some values of the program's labels.
#pragma once

#include "profile/profile.h"
#include "report/filter.h"

namespace nexus::report {

// Calls are counted by one key at a time. So a function is left out if it lacks the key, or if the filter has several.
// What is not counted by value is left out too: allocations, sizes and other keys. Nexus's own labels change nothing.
void keep_labelled_calls(const Filter& filter, profile::Profile& profile);

}  // namespace nexus::report
