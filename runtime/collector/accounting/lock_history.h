// Who has held each awaited lock in the last seconds, and where that thread was.
//
// The watcher's looks come evenly in time, so they alone say who holds a lock and whether it sleeps. The stack of a
// holder that runs is that of its nearest own sample with the lock held.
//
// A mutex that one thread locks and another unlocks has no holder. That shows only as a hold ends, so each hold is a
// HoldClaim, which can be refuted after waits have been billed to it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "collector/samples/record.h"

namespace nexus::collector {

// Each thread waits for the lock that the next one holds, and the last for the first's.
struct Deadlock {
  struct Link {
    std::string thread;
    uint32_t tid;
    std::string held_lock;
    std::shared_ptr<HoldClaim> claim;  // that it holds that lock

    bool operator==(const Link&) const = default;
  };
  enum class Kind : uint8_t {
    Cycle,
    OwnMutex,  // one thread waits for a mutex that it has locked, and that any other could unlock
    Refused,   // the kernel has refused one thread a priority-inheriting mutex
  };
  std::vector<Link> links;
  Kind kind = Kind::Cycle;
  bool has_timeout = false;   // one of the waits has
  bool is_withdrawn = false;  // it has turned out to be none

  bool operator==(const Deadlock&) const = default;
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
  // was none, or if the program may well get out of it and it has not lasted long.
  [[nodiscard]] Deadlock deadlock_at(uint64_t lock, uint64_t time_ns) const;

 private:
  // A stretch in which the lock had one holder, or none, and that stayed in one state. It lasts until the next.
  struct Hold {
    uint64_t from_ns;
    uint64_t confirmed_ns;  // the last look that found nothing changed
    uint64_t cpu_ns;        // the holder's clock
    wire::ThreadState state;
    Context holder;
    HoldNews news;
    std::shared_ptr<HoldClaim> claim;  // null without a holder
  };
  struct SeenStack {
    uint64_t time_ns;
    std::shared_ptr<const Stack> stack;
  };
  using SeenStacks = std::map<uint32_t, std::deque<SeenStack>>;  // by thread
  struct Lock {
    std::string name;  // empty until it has been seen with a holder, which shows that it is a lock
    std::deque<Hold> holds;
    SeenStacks own_samples;
    SeenStacks sleeps;
    uint32_t owner = 0;  // of the open claim, if there is one
    std::shared_ptr<HoldClaim> claim;
    bool is_handed_over = false;
  };
  struct Link {
    const Lock* lock;
    const Hold* hold;
  };

  // The holder of `lock`, the holder of the lock that it waits for, and so on. Only the last can repeat a thread.
  [[nodiscard]] std::vector<Link> chain_at(uint64_t lock, uint64_t time_ns) const;
  static uint64_t time_together(const std::vector<Link>& cycle);
  static void add_stack(SeenStacks& stacks, const Record& record);
  static const SeenStack* nearest(const SeenStacks& stacks, uint32_t tid, uint64_t time_ns);
  static void settle_claim(Lock& lock, HoldClaim verdict);
  void update_claim(Lock& lock, const Record& look);
  static Holder holder_at(const Link& link, uint64_t time_ns);

  std::map<uint64_t, Lock> locks_;
  std::set<std::string> handed_over_globals_;  // any other address may soon be another lock's
};

}  // namespace nexus::collector
