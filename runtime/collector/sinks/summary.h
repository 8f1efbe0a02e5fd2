// The line that tells of a profile as the program exits.
#pragma once

#include <string>
#include <vector>

#include "collector/recording/time_measure.h"
#include "profile/profile.h"

namespace nexus::collector {

// What the user should know of a file: the remarks, and each flaw that is worth telling, with its cause and remedy.
std::vector<std::string> notes_on(const profile::Profile& profile, const Remarks& remarks);

// A file's line at exit: path, calls, time, samples, and those notes.
std::string summarise(const std::string& path, const profile::Profile& profile, const Remarks& remarks);

}  // namespace nexus::collector
