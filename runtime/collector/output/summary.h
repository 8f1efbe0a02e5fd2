#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace nexus::collector {

// A file's line at exit: path, calls, time, samples, and what the user should know.
std::string summarise(const std::string& path, const profile::Profile& profile,
                      const std::vector<std::string>& notes);

// "1 call", "2 calls"
std::string counted(uint64_t count, const std::string& noun);

}  // namespace nexus::collector
