// One line of a trace log: "[TID] [SECONDS]   exit NAME (DURATION)".
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace nexus::profile {

struct TraceLine {
  enum class Kind : uint8_t { Enter, Resume, Exit, Suspend };  // a throw is an exit

  uint32_t tid = 0;
  std::optional<int64_t> time_ns;  // absent in emit mode
  Kind kind = Kind::Enter;
  std::string_view name;
  std::optional<int64_t> duration_ns{};  // of the call, until this event
};

// Finds the event even after text of the program that had no newline yet.
std::optional<TraceLine> parse_trace_line(std::string_view line);

}  // namespace nexus::profile
