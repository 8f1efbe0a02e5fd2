// One look at one thread, by the watcher. It reports the thread's CPU clock and state, and its stack if it sleeps.
#pragma once

#include <cstdint>
#include <span>

#include "probe/core/thread.h"
#include "probe/unwind/record_builder.h"

namespace nexus::probe {

struct Round {
  uint64_t start;      // a count
  uint64_t length_ns;  // since the round before
};

// All zero watches nothing.
struct WatchedThread {
  uint32_t tid;
  uint32_t proc_tid;        // its number in /proc
  wire::ThreadState state;  // at the last look that a profile wanted; else Running
  bool has_sent_stack;      // of the sleep that it is in
  uint64_t cpu_ns;          // at the last look
  uint64_t looked_at;       // a count
  uint64_t fell_asleep_at;  // likewise
  uint64_t next_look_at;    // likewise, while it sleeps
  uint64_t scopes_hash;
  wire::LockWait awaited;  // in its sleep, if locks are followed
  wire::ThreadName name;   // of a lock's holder
  int state_file;          // the descriptor plus one
};

class ThreadReader {
 public:
  // Allocates the ring. Returns false if there is no room for it.
  bool open();
  // Called on the watcher's thread. Without descriptors of its own it can tell time, but no stacks.
  void begin(bool has_descriptors);

  // Whether the thread is in a long sleep, with the scopes of the last look, and no other look is due yet.
  static bool can_wait(const WatchedThread& watched, const Thread* thread, const Round& round);
  // `thread` is null for one that has no slot.
  void look(WatchedThread& watched, Thread* thread, bool is_wanted, const Round& round);
  // The thread of this process that holds the lock, or 0.
  [[nodiscard]] uint32_t read_owner(const wire::LockWait& wait) const;
  // Reports `holder`, whose id may be 0, as the one that holds the lock.
  void look_at_holder(WatchedThread& holder, const Thread* thread, const wire::LockWait& wait,
                      const Round& round);
  // Makes the entry that of another thread, or of none.
  void reassign(WatchedThread& watched, uint32_t tid, uint32_t proc_tid);

  // Reads the start of a file of /proc/self/task/ as a string, and returns its size, or 0.
  size_t read_task_file(uint32_t proc_tid, const char* name, std::span<char> text) const;

 private:
  wire::ThreadState read_state(WatchedThread& watched, wire::Registers& registers);
  bool is_asleep(WatchedThread& watched, wire::Registers& registers);
  void add_stack(RecordBuilder& record, const WatchedThread& watched, const Thread* thread,
                 const wire::Registers& registers) const;
  void read_name(uint32_t proc_tid, wire::ThreadName& name) const;
  [[nodiscard]] long open_task_file(uint32_t proc_tid, const char* name) const;

  RecordOutlet outlet_;
  bool has_descriptors_;
  long memory_file_;
  uint32_t open_files_;
};

}  // namespace nexus::probe
