// Finds the label that a user means. A program's label with the name of one of Nexus's own is stored as user.KEY.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "report/filter.h"

namespace nexus::cli {

// It is user.KEY if there is only that. If there are both, `notes` gets a line, unless it has it already.
std::string meant_key(const std::string& key, const profile::Profile& profile,
                      std::span<const profile::CallStats> calls, std::vector<std::string>& notes);

report::Filter with_meant_keys(report::Filter filter, const profile::Profile& profile,
                               std::vector<std::string>& notes);

}  // namespace nexus::cli
