// Moves samples from the rings to the aggregator.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "collector/accounting/unseen_time.h"
#include "collector/aggregate/aggregator.h"
#include "collector/unwind/stack_finisher.h"

namespace nexus::collector {

class RingSource {
 public:
  RingSource(Host& host, AddressSpace& addresses, Aggregator& aggregator, UnseenTime& unseen)
      : host_(host), finisher_(host, addresses), aggregator_(aggregator), unseen_(unseen) {}

  // Takes what is in the rings now.
  void drain();

 private:
  void add(const RawSample& raw);

  Host& host_;
  StackFinisher finisher_;
  Aggregator& aggregator_;
  UnseenTime& unseen_;
  RawSample raw_;
  absl::flat_hash_map<uint32_t, Sample> last_blocked_;  // by watch
  uint64_t lost_ = 0;
  uint64_t lost_ns_ = 0;
};

}  // namespace nexus::collector
