// The table of `top` that says what the samples waited for.
#pragma once

#include <string>

#include "profile/profile.h"
#include "report/top.h"

namespace nexus::report {

// It follows an empty line. It is empty if no sample waited.
std::string wait_table(const profile::Profile& profile, const TopOptions& options);

}  // namespace nexus::report
