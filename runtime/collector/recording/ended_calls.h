// The calls that have ended between two moments, as the difference of the threads' tallies.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "collector/process/host.h"
#include "collector/recording/value_totals.h"
#include "profile/call_stats.h"

namespace nexus::collector {

class EndedCalls {
 public:
  explicit EndedCalls(Host& host) : host_(host), at_start_(read()) {}

  // The figures of each function that has any, in the order of their first calls. The shortest and the longest come from
  // the histogram, and no call is listed as one of the slowest.
  std::vector<std::pair<const Function*, profile::CallStats>> until_now();

 private:
  struct Sums {
    uint64_t calls = 0;  // that have begun
    uint64_t total = 0;
    std::map<size_t, uint64_t> buckets;
    ValueTotals values;
  };
  absl::flat_hash_map<const Function*, Sums> read();

  Host& host_;
  absl::flat_hash_map<const Function*, Sums> at_start_;
};

}  // namespace nexus::collector
