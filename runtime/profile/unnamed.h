// Code that has no name is called after its file and the address of its function there: "libz.so.1+0x5f30".
#pragma once

#include <string_view>

namespace nexus::profile {

constexpr std::string_view kBeforeOffset = "+0x";

constexpr bool is_unnamed(std::string_view function) {
  const size_t mark = function.rfind(kBeforeOffset);
  return mark != std::string_view::npos &&
         function.find_first_not_of("0123456789abcdef", mark + kBeforeOffset.size()) ==
             std::string_view::npos;
}

}  // namespace nexus::profile
