#include "collector/sources/timer_requests.h"

namespace nexus::collector {

void TimerRequests::request(uint32_t tid) {
  if (waiting_.size() >= wire::kMaxThreads) waiting_.pop_front();
  waiting_.push_back(tid);
}

void TimerRequests::deliver() {
  if (waiting_.empty()) return;
  const uint32_t taken = header_.timer_requests_served.load();
  for (; !waiting_.empty() && posted_ - taken < wire::kTimerRequests; waiting_.pop_front())
    header_.timer_requests[posted_++ % wire::kTimerRequests].store(waiting_.front());
  header_.timers_requested.store(posted_, std::memory_order_release);
}

}  // namespace nexus::collector
