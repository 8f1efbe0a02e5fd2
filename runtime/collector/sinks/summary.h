#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace nexus::collector {

// A file's line at exit: path, calls, time, samples, and what the user should know.
std::string summarise(const std::string& path, const profile::Profile& profile,
                      const std::vector<std::string>& notes);

}  // namespace nexus::collector
