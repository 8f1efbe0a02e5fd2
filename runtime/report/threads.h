// A profile by the names of its threads, for `top --threads`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "report/top.h"

namespace nexus::report {

struct ThreadTotal {
  std::string name;
  uint64_t count = 0;  // of threads with that name, as far as the label `tid` tells them apart
  int64_t total = 0;
  // These three add up to the total.
  int64_t running = 0;
  int64_t waiting_for_cpu = 0;
  int64_t blocked = 0;
  std::string function;  // the user's own in which it ran most, or else waited most; empty if there is none
};

// What the thread of a sample with these labels is called.
std::string thread_name_in(const std::vector<profile::Label>& labels);

// How much a profile's default type tells of what its threads did.
enum class KnownStates : uint8_t {
  None,     // as in a trace, or for memory
  Running,  // it is CPU time
  All,
};
KnownStates known_states(const profile::Profile& profile);

// By the default sample type, the busiest first. The suspensions of coroutines have a row of their own.
std::vector<ThreadTotal> thread_totals(const profile::Profile& profile);

// The table, after an empty line.
std::string threads_table(const profile::Profile& profile, const TopOptions& options);

}  // namespace nexus::report
