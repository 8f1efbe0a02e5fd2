// The threads that the watcher may look at: those with slots, and the others while a profile wants them.
#pragma once

#include <absl/container/node_hash_map.h>
#include <nexus/inline.h>

#include <vector>

#include "collector/process/host.h"
#include "collector/watcher/task_reader.h"

namespace nexus::collector {

// One pass of the watcher over the threads.
struct Round {
  uint64_t start;      // a count
  uint64_t length_ns;  // since the round before
};

// What a series of looks knows of the sleep that a thread is in.
struct Sleep {
  bool has_sent_stack = false;
  Progress progress;          // at the last look
  uint64_t since = 0;         // a count
  uint64_t next_look_at = 0;  // likewise
  // When to send the stack again, because its target was named only in part.
  uint64_t target_due_at = UINT64_MAX;

  // The longer the sleep has lasted by the count `now`, the later the next look.
  void plan_next_look(const Host& host, uint64_t now);
};

struct WatchedThread {
  WatchedThread(const Host& host, uint32_t tid) : task(host, tid) {}

  TaskReader task;
  const Slot* slot = nullptr;
  uint64_t kept_in = 0;  // the start of the last round that had a use for it
  bool is_listed = false;
  // Until its first look, for a thread that began between two listings: the time between those.
  uint64_t unlisted_ns = 0;

  // These are of the last look that a profile wanted.
  wire::ThreadState state = wire::ThreadState::Running;
  uint64_t looked_at = 0;  // a count
  uint64_t calls_hash = 0;
  std::vector<nexus_scope> calls;
  Sleep sleep;
  wire::LockWait awaited{};
  bool has_mark = false;  // on the last stack that was taken

  [[nodiscard]] bool is_in_marked_wait() const { return state == wire::ThreadState::Asleep && has_mark; }
};

class WatchedThreads {
 public:
  explicit WatchedThreads(const Host& host) : host_(host) {}

  // Drops the threads that the last round had no use for, and finds the new ones.
  void begin_round(const Round& round, bool wants_all);
  // These stay valid until the next round begins.
  [[nodiscard]] const std::vector<WatchedThread*>& all() const { return all_; }
  // The start of the last round that has listed all threads.
  [[nodiscard]] uint64_t listed_in() const { return listed_in_; }
  // Any thread, such as a lock's holder. It is not in all() before the next round.
  WatchedThread& keep(uint32_t tid, const Round& round);
  // Null for a thread that is not watched.
  WatchedThread* find(uint32_t tid);

 private:
  void list(const Round& round);

  const Host& host_;
  absl::node_hash_map<uint32_t, WatchedThread> threads_;
  std::vector<WatchedThread*> all_;
  std::vector<uint32_t> tids_of_slots_;
  uint64_t last_round_ = 0;
  uint64_t listed_in_ = 0;
  uint64_t next_listing_ns_ = 0;
  bool has_wanted_all_since_listing_ = false;
  bool has_changed_ = false;
};

}  // namespace nexus::collector
