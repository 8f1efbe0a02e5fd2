// Decides which files a sample belongs to, and adds it to them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "collector/aggregate/call_totals.h"
#include "collector/aggregate/output.h"
#include "collector/aggregate/pending_calls.h"

namespace nexus::collector {

struct Sample {
  Stack stack;
  std::vector<wire::RecordScope> scopes;
  uint32_t tid = 0;
  std::string thread;
  bool blocked = false;
};

class Aggregator {
 public:
  explicit Aggregator(Host& host) : host_(host), totals_(host), pending_(host) {}

  // Gives each new function its file.
  void read_new_functions();
  // The fastest rate that any function asks for, as a period; 0 before the first.
  [[nodiscard]] uint64_t period_ns() const { return period_ns_; }

  // `looks` is how many interruptions or looks the time stands on.
  void add(const Sample& sample, uint64_t ns, uint64_t looks);
  // Samples that found no room in a ring. Nobody knows whose they were, so all files are told.
  void add_lost(uint64_t count, uint64_t ns);
  // Call after the rings have been drained.
  void settle_slow_calls();

  // The CPU time that one sample stands for on this machine, if that is more than was asked for.
  void set_finest_period(uint64_t ns, std::string reason);
  void set_reason_for_unsampled(std::string reason) { circumstances_.why_unsampled = std::move(reason); }
  void set_reason_for_silence(std::string reason) { circumstances_.why_off = std::move(reason); }

  // One for each file that has had a call.
  std::vector<Delta> take_deltas(bool open_calls_age);

 private:
  Output& output_for(const std::string& pattern, const Function& function, bool is_internal);
  void add_to(Output& output, const Sample& sample, uint64_t ns, uint64_t looks);

  Host& host_;
  CallTotals totals_;
  PendingCalls pending_;
  Circumstances circumstances_;
  uint64_t period_ns_ = 0;
  size_t known_functions_ = 0;
  std::deque<Output> outputs_;
  absl::flat_hash_map<std::string, Output*> by_path_;
  absl::flat_hash_map<const Function*, std::vector<Output*>> by_function_;
};

}  // namespace nexus::collector
