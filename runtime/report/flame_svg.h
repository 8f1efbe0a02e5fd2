#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"

namespace nexus::report {

// A flame graph without scripts, for a README or a ticket.
std::string flame_svg(const profile::Profile& profile, std::string_view title);

}  // namespace nexus::report
