#pragma once

#include <string_view>

#include "base/text.h"

namespace nexus::base {

// Whether `path` is a shared library that came with the system, and so holds none of the user's own code.
// Those under /usr/local, /usr/libexec and /opt may well be the user's.
constexpr bool is_system_library(std::string_view path) {
  if (path == "[vdso]") return true;
  if (path.starts_with("/usr/")) path.remove_prefix(4);
  const std::string_view name = file_name(path);
  return (path.starts_with("/lib/") || path.starts_with("/lib64/")) &&
         (name.ends_with(".so") || name.find(".so.") != std::string_view::npos);
}

}  // namespace nexus::base
