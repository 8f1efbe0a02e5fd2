// Who has held each awaited lock in the last seconds, and where that thread was.
//
// The watcher's looks come evenly in time, so they alone say who holds a lock and whether it sleeps. The stack of a
// holder that runs is that of its nearest own sample with the lock held.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "collector/record.h"

namespace nexus::collector {

// Each thread waits for the lock that the next one holds, and the last for the first's.
struct Deadlock {
  struct Link {
    std::string thread;
    uint32_t tid;
    std::string held_lock;
  };
  std::vector<Link> links;
  bool has_timeout = false;  // one of the waits has
  uint64_t lasted_ns = 0;
};

class LockHistory {
 public:
  // Takes a HolderLook or a Holding.
  void add(const Record& record);
  // Drops what no wait from `time_ns` on can need.
  void forget_before(uint64_t time_ns);

  // Who kept the thread `waiter` from the lock at that time.
  [[nodiscard]] Contention contention_at(uint64_t lock, uint32_t waiter, uint64_t time_ns) const;
  // The cycle that the lock was a part of at that time, starting with its lowest thread id. It has no links if there
  // was none.
  [[nodiscard]] Deadlock deadlock_at(uint64_t lock, uint64_t time_ns) const;

 private:
  // A stretch in which the lock had one holder, or none, and that stayed in one state. It lasts until the next.
  struct Hold {
    uint64_t from_ns;
    uint64_t confirmed_ns;  // the last look that found nothing changed
    uint64_t cpu_ns;        // the holder's clock
    wire::ThreadState state;
    Context holder;
  };
  struct OwnSample {
    uint64_t time_ns;
    std::shared_ptr<const Stack> stack;
  };
  struct Lock {
    std::string name;  // empty until it has been seen with a holder, which shows that it is a lock
    std::deque<Hold> holds;
    std::map<uint32_t, std::deque<OwnSample>> own_samples;  // by thread
    std::map<uint32_t, uint64_t> slept_at_ns;               // when each thread was last seen asleep with it
  };
  struct Link {
    const Lock* lock;
    const Hold* hold;
  };

  // The holder of `lock`, the holder of the lock that it waits for, and so on. Only the last can repeat a thread.
  [[nodiscard]] std::vector<Link> chain_at(uint64_t lock, uint64_t time_ns) const;
  static uint64_t time_together(const std::vector<Link>& cycle);
  static const OwnSample* nearest_sample(const Link& link, uint64_t time_ns);
  static Holder holder_at(const Link& link, uint64_t time_ns);

  std::map<uint64_t, Lock> locks_;
};

}  // namespace nexus::collector
