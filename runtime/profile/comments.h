// Call counts and the sampling rate as the comment lines of a pprof file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace nexus::profile {

// "calls=N [kept=N] [total_ns=N min_ns=N p50_ns=N p90_ns=N p99_ns=N max_ns=N] [allocs=N alloc_bytes=N]
// function=NAME"
std::string to_comment(const CallStats& stats);
// "rate_hz=N lost=N"
std::string to_comment(const Sampling& sampling);

// Both skip the keys that they do not know, and give nothing for a line of another kind.
std::optional<CallStats> parse_calls_comment(std::string_view line);
std::optional<Sampling> parse_sampling_comment(std::string_view line);

}  // namespace nexus::profile
