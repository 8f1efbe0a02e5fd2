// A process's way from sources to sums: records are put in order, accounted, and aggregated.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/accounting/accountant.h"
#include "collector/accounting/time_measure.h"
#include "collector/aggregate/aggregator.h"
#include "collector/sources/source.h"

namespace nexus::collector {

class Pipeline {
 public:
  // Sees all that the files are offered.
  class Tap {
   public:
    virtual ~Tap() = default;
    virtual void add(const Samples& samples, uint64_t lost, const std::vector<HeapEvent>& heap) = 0;
  };

  // The sources are read in this order. One that marks an end must come before those whose records it ends.
  Pipeline(Host& host, const SamplingStatus& status, std::vector<Source*> sources, uint64_t seed);

  void set_tap(Tap& tap) { tap_ = &tap; }
  void take_in(const Turn& turn);
  std::vector<Delta> take_deltas(bool open_calls_age) { return aggregator_.take_deltas(open_calls_age); }

 private:
  std::vector<Source*> sources_;
  Tap* tap_ = nullptr;
  Batch batch_;
  Accountant accountant_;
  Aggregator aggregator_;
};

}  // namespace nexus::collector
