// A "look" is the watcher's record of one thread. This queue takes looks to the session's thread, which unwinds them.
#pragma once

#include <nexus/inline.h>

#include <mutex>
#include <vector>

#include "collector/unwind/process_memory.h"
#include "collector/unwind/raw_sample.h"
#include "collector/watcher/task_reader.h"

namespace nexus::collector {

class Looks {
 public:
  explicit Looks(const ProcessMemory& memory) : memory_(memory) {}

  // A record of the thread as it was last read. It has no scopes and no stack.
  static RawSample make(wire::RecordKind kind, const TaskReader& task);
  // Copies a sleeping thread's stack into its record. The copy is left out if the thread has woken meanwhile.
  // `slot` is null for a thread that has none.
  void add_stack(RawSample& look, TaskReader& task, const Slot* slot, const std::vector<nexus_scope>& calls);
  // Returns false if the session's thread has fallen too far behind.
  bool send(RawSample look);

  // These two are for the session's thread. The first adds the stacks that found no room to `lost`.
  std::vector<RawSample> take(uint64_t& lost);
  // Names the addresses at which one library has replaced another. Each stack then tells which one was loaded there.
  void set_reused_starts(std::vector<uint64_t> starts);

 private:
  void add_awaiters(RawSample& look, const Slot& slot);
  void add_fingerprints(RawSample& look);

  const ProcessMemory& memory_;
  std::vector<uint64_t> copy_;

  std::mutex mutex_;
  std::vector<RawSample> queue_;
  size_t queued_bytes_ = 0;
  uint64_t lost_ = 0;
  std::vector<uint64_t> reused_starts_;
};

}  // namespace nexus::collector
