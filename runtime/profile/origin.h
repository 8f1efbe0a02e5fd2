// The one definition of "the user's own code", for every report and its colours.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace nexus::profile {

enum class Origin : uint8_t {
  Own,     // code that the user can change
  System,  // a library or header of the system, the C or C++ library wherever it is, or Nexus's runtime
  Marker,  // no code at all, but a frame such as [unsampled] that says something about the sample
};

// `function` is one of the location's lines, or null if the location has none.
Origin origin_of(const Profile& profile, const Location& location, const Function* function);

bool is_system_header(const std::string& file);
// Whether all code in the file at `path` is the system's.
bool is_system_binary(std::string_view path);
bool is_nexus_runtime(std::string_view path);

}  // namespace nexus::profile
