// The tables of `top` that count calls. Each comes after an empty line, and is empty if it has nothing to show.
#pragma once

#include <string>

#include "profile/profile.h"
#include "report/top.h"

namespace nexus::report {

// A row for each annotated function, and a line for each whose time grows with its size.
std::string calls_table(const profile::Profile& profile, const TopOptions& options);
// The ten slowest calls.
std::string slowest_table(const profile::Profile& profile, const TopOptions& options);
// A row for each value of the label `key`.
std::string values_table(const profile::Profile& profile, const std::string& key, const TopOptions& options);

std::string shown_name(const std::string& name, const TopOptions& options);
// "… and 3 more", or nothing.
std::string more_line(size_t left_out);

}  // namespace nexus::report
