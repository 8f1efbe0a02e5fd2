// Finds the threads in calls that may turn out slow, for slower_than with hz=auto. The watcher asks at each round, so
// the moment at which a thread's samples speed up does not depend on where they have fallen.
#pragma once

#include <vector>

#include "collector/process/host.h"

namespace nexus::collector {

class OldCalls {
 public:
  explicit OldCalls(const Host& host) : host_(host) {}

  // The ids of the threads that are inside such a call, or carry its work, at the count `now`.
  std::vector<uint32_t> find_threads(uint64_t now);
  // Whether the last search has met one of a function with clock=wall.
  [[nodiscard]] bool count_waits() const { return count_waits_; }

 private:
  bool is_old(const Function& function, uint64_t age);
  bool carries_old_call(const wire::ThreadSlot& slot, uint64_t now);

  const Host& host_;
  size_t known_tallies_ = 0;
  std::vector<Tally> tallies_;  // of the functions that have old calls
  bool count_waits_ = false;
};

}  // namespace nexus::collector
