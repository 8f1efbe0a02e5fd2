#pragma once

#include <string>

#include "profile/profile.h"

namespace nexus::profile {

// Readers drop a label whose fields are all 0, so a file gives the plain number 0 this unit.
constexpr std::string_view kUnitOfZero = "count";

// The uncompressed protobuf.
std::string to_pprof(const Profile& profile);

}  // namespace nexus::profile
