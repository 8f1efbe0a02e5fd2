// For waits=on: any thread may be the one that ends a wait, so the watcher follows all of them. It looks at a long sleep
// only rarely, and would miss the start of a waker's work. This brings those looks forward.
#pragma once

#include <vector>

#include "collector/watcher/watched_threads.h"

namespace nexus::collector {

class WakerLooks {
 public:
  WakerLooks(const Host& host, WatchedThreads& threads) : host_(host), threads_(threads) {}

  // The threads whose waits have ended are due for a look.
  void note_ended_waits();
  // Takes each thread whose waits are recorded.
  void follow(const WatchedThread& thread);
  // The other sleepers take turns to be due, as often as the youngest of the marked waits is looked at.
  void end_round(const Round& round);
  // If one of the threads with these ids is in a marked wait, appends those that were not asleep at their last look.
  void add_running(std::vector<uint32_t>& tids) const;

 private:
  const Host& host_;
  WatchedThreads& threads_;
  wire::WaitEnds::Reader ends_;
  size_t next_ = 0;
  uint64_t youngest_since_ = 0;  // a count; 0 if this round has met no marked wait
  uint64_t turned_at_ = 0;       // likewise
};

}  // namespace nexus::collector
