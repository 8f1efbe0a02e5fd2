// Reaches threads that no perf event can. Only the program itself can give a thread a timer, so the collector posts
// their ids. The thread that waits for the collector serves them, or else whichever is signalled next.
#pragma once

#include <cstdint>
#include <deque>

#include "wire/header.h"

namespace nexus::collector {

class TimerRequests {
 public:
  explicit TimerRequests(wire::Header& header) : header_(header) {}

  void request(uint32_t tid);
  // Posts what there is room for.
  void deliver();

 private:
  wire::Header& header_;
  std::deque<uint32_t> waiting_;
  uint32_t posted_ = 0;
};

}  // namespace nexus::collector
