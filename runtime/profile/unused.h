#pragma once

#include "profile/profile.h"

namespace nexus::profile {

// Removes the locations, functions and label sets that no sample refers to.
void drop_unused(Profile& profile);

}  // namespace nexus::profile
