#pragma once

#include <string_view>

namespace nexus::collector {

// One line on the program's stderr, starting with "nexus: ". Any thread may call these.
void say(std::string_view text);
// The same, only with debug=log.
void log(std::string_view text);
void enable_log();

}  // namespace nexus::collector
