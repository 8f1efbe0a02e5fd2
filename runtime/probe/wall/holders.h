// For locks=on: the watcher's looks at the holders of the locks that threads wait for. A look tells who holds a lock,
// and where that thread sleeps. One that runs shows no stack from outside, and is asked for samples of its own.
#pragma once

#include <cstdint>

#include "probe/wall/look.h"
#include "probe/wall/slotless_threads.h"

namespace nexus::probe {

// All zero is empty.
class Holders {
 public:
  // What a round of the watcher works with.
  struct Tools {
    ThreadReader& reader;
    SlotlessThreads& slotless;
    uint32_t watcher_tid;
    const Round& round;
  };

  // Looks at the holder of the lock that `waiter` waits for, at the holder of the one that that waits for, and so on.
  void follow(const WatchedThread& waiter, const Tools& tools);
  // Forgets the locks that nobody has waited for in the round.
  void end_round(ThreadReader& reader, const Round& round);

 private:
  static constexpr size_t kCapacity = 2048;

  struct Lock {
    uint64_t address;      // 0 for a free entry
    uint64_t followed_in;  // the start of a round
    WatchedThread holder;
    Thread* thread;  // of the holder; null if it has no slot
  };
  Lock* entry_of(uint64_t address);
  static void change_holder(Lock& lock, uint32_t tid, const Tools& tools);
  static void look_at(Lock& lock, const wire::LockWait& wait, const Tools& tools);

  Lock locks_[kCapacity];
  uint16_t used_[kCapacity];  // indices into locks_
  size_t used_count_;
};

}  // namespace nexus::probe
