// One profile file's samples since its last delta, and its running totals.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collector/aggregate/delta.h"
#include "collector/aggregate/heap_ledger.h"
#include "collector/aggregate/measure.h"

namespace nexus::collector {

class Output {
 public:
  Output(OutputSpec spec, std::unique_ptr<Measure> measure, uint64_t opened_ns)
      : spec_(std::move(spec)), measure_(std::move(measure)), opened_ns_(opened_ns) {}

  void admit(const Function& function);
  [[nodiscard]] const std::vector<const Function*>& functions() const { return functions_; }
  // Whether waits for locks go on into their holders, as they do if any of its functions has locks=on.
  [[nodiscard]] bool shows_holders() const { return shows_holders_; }
  // When its first function was first called, by CLOCK_MONOTONIC.
  [[nodiscard]] uint64_t opened_ns() const { return opened_ns_; }

  Values weigh(const Sample& sample) { return measure_->weigh(sample); }
  void add(SampleKey key, const Values& values);
  void add_lost(uint64_t count);
  // Null unless one of its functions records memory.
  [[nodiscard]] HeapLedger* heap() const { return heap_.get(); }
  // Takes the thread out of the key, if the file has too many. `value` is of the default type.
  void limit_threads(SampleKey& key, uint64_t value);

  // The caller adds the index, the times and the calls.
  Delta take_delta();

 private:
  void add_as_claimed(SampleKey key, const Values& values);
  void withdraw_refuted(Delta& delta);

  OutputSpec spec_;
  std::unique_ptr<Measure> measure_;
  std::unique_ptr<HeapLedger> heap_;
  uint64_t opened_ns_;
  std::vector<const Function*> functions_;
  Layout layout_;
  absl::flat_hash_map<SampleKey, Values> new_samples_;
  absl::flat_hash_map<SampleKey, Values> claimed_samples_;  // those that may yet have to be withdrawn
  bool shows_holders_ = false;
  bool changed_ = false;
  uint64_t lost_ = 0;

  // The amounts from here on are of the default type.
  uint64_t total_ = 0;
  uint64_t on_other_threads_ = 0;
  absl::flat_hash_set<std::pair<uint32_t, std::string>> threads_;
  absl::flat_hash_set<std::string> thread_names_;
  absl::flat_hash_map<uint32_t, uint64_t> unlabelled_threads_;
  absl::flat_hash_set<std::string> lock_names_;
  absl::flat_hash_set<std::string> holder_names_;
};

}  // namespace nexus::collector
