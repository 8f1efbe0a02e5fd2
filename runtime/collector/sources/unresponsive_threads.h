// Finds threads that use CPU time and take no samples, and reports that time as [unsampled].
#pragma once

#include <cstdint>
#include <optional>

#include "collector/accounting/unseen_time.h"
#include "collector/aggregate/aggregator.h"

namespace nexus::collector {

// What is remembered of a thread between checks.
struct Hearing {
  uint64_t reported_ns = 0;  // its CPU clock, up to which nothing more is to be reported
  uint64_t cpu_seen_ns = 0;
  bool has_had_slot = false;
  bool has_left_slot = false;  // it is in its last destructors
  std::optional<uint64_t> silent_from_user_ns;
};

class UnresponsiveThreads {
 public:
  enum class Finding : uint8_t { Nothing, Hears, BlocksSignal, GetsNoSignal };

  UnresponsiveThreads(Host& host, Aggregator& aggregator, UnseenTime& unseen)
      : host_(host), aggregator_(aggregator), unseen_(unseen) {}

  // `slot` is null if the probe has not met the thread.
  Finding check(uint32_t tid, const Slot* slot, Hearing& hearing);

 private:
  std::vector<wire::RecordScope> scopes_of(const Slot* slot) const;

  Host& host_;
  Aggregator& aggregator_;
  UnseenTime& unseen_;
};

}  // namespace nexus::collector
