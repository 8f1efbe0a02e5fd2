#pragma once

#include <string>

#include "profile/profile.h"

namespace nexus::profile {

// One sorted line per stack with its number of samples or, if the profile counts none, its default value.
std::string to_folded(const Profile& profile);

}  // namespace nexus::profile
