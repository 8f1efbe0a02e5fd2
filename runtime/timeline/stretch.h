// What the timeline formats add to the slices of a coroutine, for their writers and their readers.
#pragma once

#include <string_view>

namespace nexus::timeline {

// The key of Event::earlier_ns.
constexpr std::string_view kEarlierKey = "earlier_ns";

}  // namespace nexus::timeline
