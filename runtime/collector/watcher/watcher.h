// For clock=wall: a thread of the collector that looks at the program's blocked threads from outside, since a signal
// would cut their waits short. A look tells a thread's state and its CPU clock, and its stack if it sleeps.
// For slower_than with hz=auto, it also has the threads in old calls sampled more often.
#pragma once

#include <atomic>
#include <functional>
#include <random>
#include <thread>

#include "collector/watcher/call_reader.h"
#include "collector/watcher/holders.h"
#include "collector/watcher/looks.h"
#include "collector/watcher/old_calls.h"
#include "collector/watcher/stillness.h"
#include "collector/watcher/targets.h"
#include "collector/watcher/waker_looks.h"
#include "collector/watcher/watched_threads.h"

namespace nexus::collector {

class Watcher {
 public:
  // Is told at each round which threads are in old calls, or may keep one waiting.
  using Hasten = std::function<void(const Host& host, const std::vector<uint32_t>& tids)>;

  // Starts the thread. It reads the shared memory by itself, and so never waits for the session's thread.
  Watcher(const Host& host, const ProcessMemory& memory, Looks& looks, Hasten hasten);
  ~Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

 private:
  void run();
  [[nodiscard]] uint64_t period_ns() const;
  void look_at_all_again();
  bool is_still(const Round& round);
  void make_round(const Round& round);
  void look_at_threads(const Round& round);
  void look(WatchedThread& thread, const CallReader::Summary& calls, const Round& round);

  Host host_;
  Looks& looks_;
  CallReader calls_;
  WatchedThreads threads_;
  Holders holders_;
  Targets targets_;
  WakerLooks wakers_{host_, threads_};
  Stillness stillness_;
  OldCalls old_calls_;
  Hasten hasten_;
  bool has_hastened_ = false;
  std::minstd_rand random_;
  uint32_t wall_call_ = 0;  // the last that a request has had
  std::atomic<bool> is_ending_ = false;
  std::thread thread_;
};

}  // namespace nexus::collector
