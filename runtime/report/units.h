// Numbers for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nexus::report {

// "1.25s", "3.00MiB" or "1,234", by the unit of a sample type.
std::string format_value(int64_t value, std::string_view unit);
std::string format_duration(uint64_t ns);
std::string format_count(uint64_t count);
// "12.3%"
std::string format_share(int64_t part, int64_t whole);
// "+12.5%", or "new" if there was nothing before.
std::string format_change(double base, double changed);

}  // namespace nexus::report
