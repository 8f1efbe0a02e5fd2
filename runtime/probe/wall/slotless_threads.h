// For a wall-clock profile with threads=all: the threads that the probe has not met, as /proc lists them.
#pragma once

#include <cstdint>
#include <span>

#include "probe/wall/look.h"

namespace nexus::probe {

// All zero is empty.
class SlotlessThreads {
 public:
  // Lists the threads again, as often as a fiftieth of a core allows.
  void update(ThreadReader& reader, uint32_t watcher_tid);
  // Entries with a tid of 0 are free.
  std::span<WatchedThread> all() { return {threads_, count_}; }

 private:
  static constexpr size_t kCapacity = 4096;

  // What is known of one number of /proc during an update.
  struct Entry {
    uint32_t proc_tid;
    uint32_t update;
    uint32_t index;  // into threads_, or kCapacity for a thread that has a slot
  };
  Entry& entry_of(uint32_t proc_tid);
  void add(ThreadReader& reader, uint32_t proc_tid, uint32_t watcher_tid);

  WatchedThread threads_[kCapacity];
  uint32_t listed_in_[kCapacity];  // the last update that found it
  size_t count_;
  size_t first_free_;
  Entry entries_[2 * (wire::kMaxThreads + kCapacity)];
  size_t entry_count_;  // of those in use, which keeps a small program's table in few pages
  uint32_t update_;
  uint64_t next_update_ns_;
};

}  // namespace nexus::probe
