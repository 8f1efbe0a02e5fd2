#pragma once

#include <string_view>

namespace nexus::options {

// Whether `pattern` matches all of `name`. `*` is any run of characters, `?` is one, and `\` escapes.
bool glob_matches(std::string_view pattern, std::string_view name);
bool has_wildcard(std::string_view pattern);

}  // namespace nexus::options
