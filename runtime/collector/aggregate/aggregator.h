// Adds each sample to the files of its scopes, and hands out what has changed in them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "collector/aggregate/call_totals.h"
#include "collector/aggregate/live_blocks.h"
#include "collector/aggregate/output.h"
#include "collector/aggregate/pending_calls.h"
#include "collector/samples/heap_event.h"
#include "collector/samples/sample.h"

namespace nexus::collector {

class Aggregator {
 public:
  // Each file gets a measure of its own.
  using MakeMeasure = std::function<std::unique_ptr<Measure>()>;
  Aggregator(Host& host, MakeMeasure make_measure)
      : host_(host), make_measure_(std::move(make_measure)), totals_(host), pending_(host) {}

  // `lost` counts the samples that found no room in a ring. Nobody knows whose they were, so all files are told.
  void add(const Samples& samples, uint64_t lost);
  // After the samples of the same turn, which have brought the verdicts on slow calls.
  void add(const std::vector<HeapEvent>& events);

  // One for each file that has had a call. The time of an open call is a change only if `open_calls_age`.
  std::vector<Delta> take_deltas(bool open_calls_age);

 private:
  // Where a sample goes in one file.
  struct Place {
    SampleKey key;
    CallIds undecided;  // empty if the file wants the sample now
  };

  void read_new_functions();
  Output& output_for(const std::string& pattern, bool is_internal);
  void add(const Sample& sample);
  absl::InlinedVector<Output*, 4> outputs_of(const Sample& sample);
  Place place_in(const Output& output, const Sample& sample);
  void tell_of_loss(uint64_t lost);

  Host& host_;
  MakeMeasure make_measure_;
  CallTotals totals_;
  PendingCalls pending_;
  LiveBlocks blocks_;
  size_t known_functions_ = 0;
  std::string run_file_;  // for `nexus run`
  std::deque<Output> outputs_;
  absl::flat_hash_map<std::string, Output*> by_pattern_;
  absl::flat_hash_map<std::string, Output*> by_path_;
  absl::flat_hash_map<const Function*, std::vector<Output*>> by_function_;
};

}  // namespace nexus::collector
