// One look at one thread, by the watcher.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"

namespace nexus::probe {

struct Round {
  uint64_t now_ns;
  uint64_t elapsed_ns;  // since the round before
  uint64_t period_ns;
};

// All zero watches nothing.
struct Watch {
  uint32_t tid;
  uint32_t number;
  bool is_blocked;  // the collector has its stack, and it has not run since
  bool was_seen;    // in the round before, or while it has been blocked
  uint64_t cpu_ns;  // at the last look
  uint64_t looked_at_ns;
  uint64_t blocked_at_ns;
  uint64_t owed_ns;     // time off the CPU that no stack has been given yet
  uint64_t advance_ns;  // of the time after the last look, given out already
  uint64_t scopes_hash;
  int state_file;  // the descriptor plus one
};

class Observer {
 public:
  bool open();
  // On the watcher's thread. Without descriptors of its own it can tell time, but no stacks.
  void begin(bool has_descriptors);

  // `thread` is null for one that has no slot.
  void look(Watch& watch, uint32_t number, Thread* thread, const Round& round);
  // No profile wants the thread's time.
  void look_away(Watch& watch, const Round& round);
  void restart(Watch& watch, uint32_t tid);

 private:
  enum class State : uint8_t { Running, Blocked, Unknown };
  State read_state(Watch& watch, wire::Registers& registers);
  bool send_stack(Watch& watch, Thread* thread, const wire::Registers& registers, uint64_t weight_ns);
  void send_more(const Watch& watch, uint64_t weight_ns);
  [[nodiscard]] long open_task_file(uint32_t tid, const char* name) const;

  RecordOutlet outlet_;
  bool has_descriptors_;
  long memory_file_;
  uint32_t open_files_;
};

}  // namespace nexus::probe
