// What a sample tells of a wait for a lock, or for another thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "collector/samples/stack.h"
#include "collector/samples/wait_end.h"

namespace nexus::collector {

// The most threads that a stack shows below a wait.
constexpr size_t kLongestChain = 64;

// What the watcher has found a sleep to be a wait for.
struct LockWait {
  uint64_t lock = 0;  // its address; 0 for any other sleep
  bool has_timeout = false;
  // Looks at these two times have shown the same wait. They are equal if there has been one.
  uint64_t from_ns = 0;
  uint64_t until_ns = 0;
  // The kernel has found that the thread can never get its mutex. `lock` then only stands for that mutex.
  bool is_refused = false;
  WaitId marked{};  // only without a lock
};

// What has become of the hold that the watcher's last look at a lock had found.
enum class HoldFate : uint8_t {
  Unknown,     // it goes on, for all that can be seen
  Released,    // the lock has another owner, or none
  Doubtful,    // the holder waited for the lock itself, has run, and waits again
  HandedOver,  // another thread has unlocked it, as if it were a semaphore
};

// What a look at a holder tells beside its state and stack.
struct HoldNews {
  HoldFate fate = HoldFate::Unknown;
  bool anyone_may_unlock = false;  // glibc does not check the owner of such a mutex
  bool has_woken = false;          // the holder left its CPU to sleep, and was not preempted
};

// That a thread holds a lock. Only the end of the hold shows whether the thread is the one who unlocks it.
enum class HoldClaim : uint8_t { Open, Stands, Refuted };

// Where a lock's holder was, or the thread that went on to end a wait.
struct Holder {
  Stack stack;
  bool waits_for_cpu = false;
  bool is_waker = false;

  bool operator==(const Holder&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Holder& holder) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), holder.stack, holder.waits_for_cpu, holder.is_waker);
  }
};

// Who kept a thread waiting.
struct Contention {
  std::string lock;           // empty if the thread waited for none
  std::string holder;         // the thread's name; empty while the lock passes from one thread to the next
  std::vector<Holder> chain;  // each but the first keeps the one before waiting
  bool is_deadlock = false;   // the last one waits for a thread of the chain, or for the waiter

  // If the claim is refuted, only the first `holders` of the chain are true.
  struct Premise {
    std::shared_ptr<const HoldClaim> claim;
    size_t holders;

    bool operator==(const Premise&) const = default;
    template <class Hash>
    friend Hash AbslHashValue(Hash hash, const Premise& each) {  // NOLINT(readability-identifier-naming)
      return Hash::combine(std::move(hash), each.claim);
    }
  };
  std::vector<Premise> premises{};  // in the order of the chain
  WaitId last_wait{};               // that the last holder is in
  std::string waker{};              // the name of the first thread of the chain, if that is a waker

  // Drops the premises that are settled, and what rests on a refuted one. Returns whether there was such a one.
  bool revise() {
    const auto refuted =
        std::ranges::find(premises, HoldClaim::Refuted, [](const Premise& each) { return *each.claim; });
    const bool is_refuted = refuted != premises.end();
    if (is_refuted) {
      chain.resize(refuted->holders);
      if (chain.empty()) holder.clear();
      is_deadlock = false;
      last_wait = {};
      premises.erase(refuted, premises.end());
    }
    std::erase_if(premises, [](const Premise& each) { return *each.claim == HoldClaim::Stands; });
    return is_refuted;
  }

  bool operator==(const Contention&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Contention& each) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), each.lock, each.holder, each.chain, each.is_deadlock, each.premises,
                         each.last_wait, each.waker);
  }
};

}  // namespace nexus::collector
