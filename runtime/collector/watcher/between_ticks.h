// A thread of the collector that samples paced threads between ticks; wire/wait_gate.h tells how that is safe.
//
// It first only looks at a thread, at random moments. One that turns out to keep step with the tick is from then on
// signalled at such moments, if it is on a CPU.
#pragma once

#include <absl/container/node_hash_map.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include "collector/accounting/lockstep.h"
#include "collector/process/host.h"
#include "collector/watcher/task_reader.h"

namespace nexus::collector {

class BetweenTicks {
 public:
  BetweenTicks(const Host& host, uint64_t period_ns);
  ~BetweenTicks();
  BetweenTicks(const BetweenTicks&) = delete;
  BetweenTicks& operator=(const BetweenTicks&) = delete;

  // Has it find out whether the thread keeps step. Returns false if it has no room for another now.
  bool examine(uint32_t tid);
  void set_period(uint64_t period_ns) { period_ns_ = period_ns; }
  // The CPU time of threads that keep step, and that it could not sample, since the last call.
  uint64_t take_missed_ns() { return missed_ns_.exchange(0); }

 private:
  struct Thread {
    Thread(const Host& host, uint32_t tid) : task(host, tid) {}

    TaskReader task;
    std::vector<SeenAt> looks;  // until it is known to keep step
    bool keeps_step = false;
    const Slot* slot = nullptr;
    Progress opened_in;  // the sleep in which its gate was opened
    uint64_t sampled_at_cpu_ns = 0;
  };

  void run();
  bool await_threads();
  // These two return false if the thread is of no more interest.
  bool observe(Thread& thread);
  bool sample(Thread& thread);
  std::atomic<wire::WaitGate>* gate_of(Thread& thread);
  static void note_sleep(Thread& thread, std::atomic<wire::WaitGate>& gate);
  bool signal(const Thread& thread, std::atomic<wire::WaitGate>& gate) const;

  Host host_;
  std::minstd_rand random_;
  absl::node_hash_map<uint32_t, Thread> threads_;
  double haste_ = 1;  // turns in a period
  std::atomic<uint64_t> period_ns_;
  std::atomic<uint64_t> missed_ns_ = 0;
  std::atomic<size_t> examined_ = 0;  // threads that have no verdict yet

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<uint32_t> new_tids_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace nexus::collector
