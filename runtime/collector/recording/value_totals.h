// The calls of one function by the values of their labels: it adds up what the threads have counted.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "collector/process/host.h"
#include "profile/call_stats.h"

namespace nexus::collector {

class ValueTotals {
 public:
  ValueTotals() = default;
  // Reads the calls that have ended so far. Of a thread that goes on calling, a few of the latest may be missing.
  ValueTotals(Host& host, const Function& function);

  // `duration` is a count.
  void add_open_call(const wire::CallLabels& labels, uint64_t duration, bool is_kept);
  // Leaves the calls since `earlier`. Their shortest and longest then come from the histogram.
  void subtract(const ValueTotals& earlier);

  // Fills in by_label and by_size.
  void add_to(const Host& host, const Function& function, profile::CallStats& stats) const;

 private:
  using KeyAndValue = std::pair<uint32_t, wire::ValueId>;
  // Times are counts.
  struct Sums {
    uint64_t calls = 0;
    uint64_t kept = 0;
    uint64_t total = 0;
    uint64_t min = UINT64_MAX;
    uint64_t max = 0;
    uint64_t size = 0;
    uint64_t work = 0;
    absl::flat_hash_map<size_t, uint64_t> buckets;

    void add(uint64_t duration);
  };

  void read_tallies(const wire::ValueTallies& page);
  void read_buckets(const Guarded<wire::ValueBucket>& table);
  void read_recent(const wire::LabelTally& labelled, const wire::Tally& tally);
  static profile::CallGroup group_of(const Sums& sums, const Host& host, const Function& function);

  absl::flat_hash_map<KeyAndValue, Sums> sums_;
  bool is_difference_ = false;
};

}  // namespace nexus::collector
