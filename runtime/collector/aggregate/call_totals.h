// Adds up the threads' tallies of each function.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <vector>

#include "collector/host.h"
#include "profile/call_stats.h"

namespace nexus::collector {

class CallTotals {
 public:
  explicit CallTotals(Host& host) : host_(host) {}

  // Reads the tallies again and returns the functions whose figures have changed. A call that is still open counts
  // with its time so far, which is a change only if `open_calls_age`. Damaged tallies leave the figures as they were.
  absl::flat_hash_set<const Function*> refresh(bool open_calls_age);

  [[nodiscard]] const profile::CallStats& of(const Function& function) { return totals_[&function].stats; }
  // A call is known by the count at its start.
  [[nodiscard]] std::vector<uint64_t> open_calls(const Function& function);

 private:
  struct Total {
    std::vector<size_t> tallies;
    std::vector<size_t> heap_tallies;
    uint64_t version = 0;
    profile::CallStats stats;
  };
  profile::CallStats add_up(const Function& function, const Total& total);
  void add_timing(const Function& function, const Tally& tally, profile::CallStats& stats);

  Host& host_;
  size_t known_tallies_ = 0;
  size_t known_heap_tallies_ = 0;
  absl::flat_hash_map<const Function*, Total> totals_;
  absl::flat_hash_map<uint32_t, size_t> slots_;
};

}  // namespace nexus::collector
