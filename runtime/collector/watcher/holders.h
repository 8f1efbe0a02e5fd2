// For locks=on: the watcher's looks at the holders of the locks that threads wait for. A look tells who holds a lock,
// and where that thread sleeps. One that runs shows no stack from outside, and is asked for samples of its own.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "collector/watcher/call_reader.h"
#include "collector/watcher/looks.h"
#include "collector/watcher/watched_threads.h"

namespace nexus::collector {

class Holders {
 public:
  Holders(const Host& host, const ProcessMemory& memory, WatchedThreads& threads, const CallReader& calls,
          Looks& looks)
      : host_(host), memory_(memory), threads_(threads), calls_(calls), looks_(looks) {}

  // Looks at the holder of the lock that `waiter` waits for, at the holder of the one that that waits for, and so on.
  void follow(const WatchedThread& waiter, const Round& round);
  // Forgets the locks that nobody has waited for in the round, after a last look at how their holds have ended.
  void end_round(const Round& round);
  [[nodiscard]] bool follows_any() const { return !locks_.empty(); }
  // Appends the ids of the holders that were not asleep at their last look.
  void add_running(std::vector<uint32_t>& tids) const;

 private:
  using StackTop = std::array<uint64_t, 3>;

  // A thread waits for a mutex that it has locked itself, and that another thread could unlock.
  struct OwnWait {
    Progress progress;
    uint64_t stack_pointer;
    StackTop
        stack_top;  // a signal handler leaves these words alone, and the next call after the wait does not
    uint64_t deadline_ns;  // by CLOCK_MONOTONIC
  };

  // A lock, and its holder at the last look.
  struct Lock {
    wire::LockWait wait{};
    uint32_t waiter = 0;       // any of them
    uint64_t followed_in = 0;  // the start of a round
    uint64_t looked_in = 0;    // likewise
    Ownership ownership;
    uint32_t last_met = 0;  // the last owner that was a thread of this process
    bool has_owner_ended = false;
    Sleep sleep;
    wire::LockWait awaited{};  // by the holder
    std::optional<OwnWait> own_wait;
  };

  [[nodiscard]] std::optional<Ownership> read_ownership(const Lock& lock) const;
  [[nodiscard]] bool is_held_as_before(const Lock& lock) const;
  [[nodiscard]] OwnWait read_own_wait(const TaskState& seen) const;
  HoldFate fate_of_own_wait(Lock& lock, uint32_t owner, const Round& round);
  HoldFate fate_of_hold(Lock& lock, const std::optional<Ownership>& now, const Round& round);
  void look_at(Lock& lock, const Round& round);
  void look_at_sleeper(Lock& lock, RawSample look, WatchedThread& holder);
  bool send_with_stack(RawSample look, WatchedThread& holder, const Lock& lock);
  void take_last_look(Lock& lock, const Round& round);
  void ask_for_samples(const wire::LockWait& wait, uint32_t holder);

  const Host& host_;
  const ProcessMemory& memory_;
  WatchedThreads& threads_;
  const CallReader& calls_;
  Looks& looks_;
  absl::flat_hash_map<uint64_t, Lock> locks_;  // by address

  // The lock in each place of wire::AwaitedLocks, and when its holder was last seen running.
  struct Asked {
    uint64_t lock = 0;
    uint64_t time_ns = 0;
  };
  std::array<Asked, wire::kMaxAwaitedLocks> asked_{};
  uint32_t asked_count_ = 0;
};

}  // namespace nexus::collector
