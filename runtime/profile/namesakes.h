// Tells apart the functions that share a name: overloads, and static functions of different files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

// What to show after the name of each of Profile::functions: "(int, char)", " (parser.c)", both, or nothing.
//
// A name gets a suffix only if one binary holds several functions of that name, or two libraries do. So a
// function that has moved or changed its parameters between two builds still lines up in their diff.
std::vector<std::string> suffixes_for_namesakes(const Profile& profile);

// The name that a function shares with its namesakes.
std::string_view without_suffix(std::string_view shown);

// The parameters in a symbol, with any qualifiers after them: "(int) const". Empty if it does not tell.
std::string parameters_of(const Function& function);

}  // namespace nexus::profile
