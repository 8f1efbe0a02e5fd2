// The flame graph as one HTML file that needs no network.
#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"
#include "report/diff.h"

namespace nexus::report {

std::string flame_page(const profile::Profile& profile, std::string_view title);
std::string diff_page(const Comparison& comparison, std::string_view title);

}  // namespace nexus::report
