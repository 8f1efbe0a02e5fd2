// What a sample tells of a wait for a lock.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "collector/unwind/stack.h"

namespace nexus::collector {

// A sleep that the watcher has found to be a wait for a lock.
struct LockWait {
  uint64_t lock = 0;  // its address; 0 for any other sleep
  bool has_timeout = false;
  // Looks at these two times have shown the same wait. They are equal if there has been one.
  uint64_t from_ns = 0;
  uint64_t until_ns = 0;
};

// Where a lock's holder was.
struct Holder {
  Stack stack;
  bool waits_for_cpu = false;

  bool operator==(const Holder&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Holder& holder) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), holder.stack, holder.waits_for_cpu);
  }
};

// Who kept a thread waiting.
struct Contention {
  std::string lock;           // empty if the thread waited for none
  std::string holder;         // the thread's name; empty while the lock passes from one thread to the next
  std::vector<Holder> chain;  // each but the first holds the lock that the one before waits for
  bool is_deadlock = false;   // the last one waits for a thread of the chain, or for the waiter

  bool operator==(const Contention&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Contention& each) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), each.lock, each.holder, each.chain, each.is_deadlock);
  }
};

}  // namespace nexus::collector
