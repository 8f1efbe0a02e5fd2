// Functions as users name them on the command line.
#pragma once

#include <absl/status/status.h>

#include <string_view>
#include <vector>

#include "profile/frame_table.h"

namespace nexus::report {

// A name that is copied from a table matches too, though it is shortened or has a star in it.
bool name_matches(std::string_view glob, std::string_view name);

// The labels `function` and `lock` hold names. Any other value matches only whole.
bool label_matches(std::string_view key, std::string_view glob, std::string_view value);

// One answer for each of FrameTable::names. Overloads match by the name that they share, or by their own.
std::vector<bool> matching_names(const profile::FrameTable& table, std::string_view glob);

// "no function matches 'GLOB'", with the nearest name if there is one.
absl::Status no_function_matches(const profile::FrameTable& table, std::string_view glob);

}  // namespace nexus::report
