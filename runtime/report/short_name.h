#pragma once

#include <string>
#include <string_view>

namespace nexus::report {

// A printable name, cut at 160 characters. A long C++ name loses template arguments, the deepest first:
// "std::vector<std::pair<…>>::push_back".
std::string short_name(std::string_view name);

}  // namespace nexus::report
