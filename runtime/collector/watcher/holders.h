// For locks=on: the watcher's looks at the holders of the locks that threads wait for. A look tells who holds a lock,
// and where that thread sleeps. One that runs shows no stack from outside, and is asked for samples of its own.
#pragma once

#include <absl/container/flat_hash_map.h>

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
  // Forgets the locks that nobody has waited for in the round.
  void end_round(const Round& round);

 private:
  // A lock, and its holder at the last look.
  struct Lock {
    uint64_t followed_in = 0;  // the start of a round
    uint64_t looked_in = 0;    // likewise
    uint32_t holder = 0;       // 0 if no single thread of the process held it
    Sleep sleep;
    wire::LockWait awaited{};  // by the holder
  };

  [[nodiscard]] uint32_t read_owner(const wire::LockWait& wait) const;
  void look_at(Lock& lock, const wire::LockWait& wait, const Round& round);
  bool send_with_stack(RawSample look, WatchedThread& holder, const wire::LockWait& wait);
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
