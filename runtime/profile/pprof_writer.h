#pragma once

#include <string>

#include "profile/profile.h"

namespace nexus::profile {

// The uncompressed protobuf.
std::string to_pprof(const Profile& profile);

}  // namespace nexus::profile
