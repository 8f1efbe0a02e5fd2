// Reaches threads that no perf event can. Only the program itself can give a thread a timer, so the collector
// posts their ids, and whichever thread is signalled next does it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>

#include "collector/host.h"

namespace nexus::collector {

class TimerRequests {
 public:
  explicit TimerRequests(Host& host) : host_(host) {}

  void request(uint32_t tid);
  // Posts what there is room for. If nobody takes it, signals a thread that this will not disturb.
  void deliver(uint64_t now_ns);

 private:
  void wake_a_thread();

  Host& host_;
  std::deque<uint32_t> waiting_;
  uint32_t posted_ = 0;
  uint64_t next_wake_up_ns_ = 0;
  uint64_t wake_up_interval_ns_ = 0;
  absl::flat_hash_map<uint32_t, uint64_t> sleeps_;
};

}  // namespace nexus::collector
