// Divides each wait for a lock among those who held the lock meanwhile. The parts add up to the wait, and a holder's own
// time is not touched, so the law holds as it does without locks.
#pragma once

#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "collector/accounting/lock_history.h"

namespace nexus::collector {

class LockAccount {
 public:
  explicit LockAccount(uint64_t seed) : random_(seed) {}

  // Takes every record, and uses those of holders.
  void add(const Record& record);
  // Keeps the waits for locks until their holders have had time for a sample, and returns the rest with those that have.
  Samples divide(Samples samples);
  // Each deadlock is given once, and once more if it is withdrawn.
  std::vector<Deadlock> take_deadlocks() { return std::exchange(new_deadlocks_, {}); }

 private:
  struct Wait {
    Sample sample;
    uint64_t due_ns;  // when its holders have had time for a sample
  };
  struct KnownDeadlock {
    Deadlock deadlock;
    bool was_said;
  };

  void look_for_deadlock(const Record& record);
  void review_deadlocks(HoldFate latest);
  Samples divide_one(const Sample& wait);

  std::mt19937_64 random_;
  LockHistory history_;
  std::vector<Wait> waits_;
  uint64_t time_ns_ = 0;     // of the latest record
  uint64_t flushed_ns_ = 0;  // no wait that had begun by then is kept
  std::vector<KnownDeadlock> known_deadlocks_;
  std::set<std::string> said_;  // the lines that stand
  size_t said_count_ = 0;
  std::vector<Deadlock> new_deadlocks_;
};

// "deadlock: a (thread 7) waits for m, held by b (thread 8), which waits for n, held by a (thread 7)"
std::string describe(const Deadlock& deadlock);

}  // namespace nexus::collector
