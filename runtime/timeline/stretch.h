// What the timeline formats add to the slices of a coroutine, for their writers and their readers.
#pragma once

#include <string_view>

namespace nexus::timeline {

// The key of Event::earlier_ns.
constexpr std::string_view kEarlierKey = "earlier_ns";
// Ends the name of a track that holds whole calls.
constexpr std::string_view kAsyncTrackSuffix = " (coroutine)";

}  // namespace nexus::timeline
