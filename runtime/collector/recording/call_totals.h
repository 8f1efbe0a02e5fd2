// The calls of each function since the program's start: it adds up the tallies that the threads keep of them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "collector/process/host.h"
#include "collector/process/open_coroutines.h"
#include "collector/recording/value_totals.h"
#include "profile/call_stats.h"

namespace nexus::collector {

class CallTotals {
 public:
  explicit CallTotals(Host& host) : host_(host) {}

  // Reads the tallies again and returns the functions whose figures have changed. A call that is still open counts
  // with its time so far, which is a change only if `open_calls_age`. Damaged tallies leave the figures as they were.
  absl::flat_hash_set<const Function*> refresh(bool open_calls_age);

  // The starts of the slowest calls are by the clock of the samples.
  [[nodiscard]] const profile::CallStats& of(const Function& function) { return totals_[&function].stats; }
  // The ids of the calls that were open when the figures last changed.
  [[nodiscard]] std::vector<uint64_t> open_calls(const Function& function) { return totals_[&function].open; }

 private:
  struct Total {
    std::vector<size_t> tallies;
    std::vector<size_t> heap_tallies;
    std::vector<size_t> work_tallies;
    uint64_t version = 0;
    profile::CallStats stats;
    std::vector<uint64_t> open;
  };
  // Times are counts.
  struct OneCall {
    uint64_t id;
    uint64_t start;
    uint64_t duration;
    uint32_t tid;
    std::optional<wire::ThreadName> thread{};
    std::optional<wire::CallLabels> labels{};
  };
  // What has just been read of one function.
  struct Reading {
    uint64_t version = 0;
    profile::CallStats stats;
    ValueTotals values;
    absl::flat_hash_map<uint64_t, OneCall> open;  // by id
  };

  absl::flat_hash_map<const Function*, Reading> read_changed(bool open_calls_age);
  void add_up(const Function& function, const Total& total, Reading& reading);
  void add_timing(const Tally& tally, Reading& reading);
  void add_open_call(const Function& function, const OneCall& call, Reading& reading);
  void add_open_coroutine(const CoroutineEntry& entry, Reading& reading) const;
  void note_call(const Function& function, const OneCall& call, profile::CallStats& stats) const;
  [[nodiscard]] profile::SlowCall describe(const Function& function, const OneCall& call) const;

  Host& host_;
  size_t known_tallies_ = 0;
  size_t known_heap_tallies_ = 0;
  size_t known_work_tallies_ = 0;
  absl::flat_hash_map<const Function*, Total> totals_;
};

}  // namespace nexus::collector
