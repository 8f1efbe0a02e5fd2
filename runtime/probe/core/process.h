// This process: its id, and the start of the memory that it shares with its collector.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/core/per_process.h"
#include "probe/core/program.h"
#include "wire/header.h"

namespace nexus::probe {

struct Process {
  uint32_t pid;                       // 0 until start_process()
  std::atomic<wire::Header*> shared;  // null until there is a collector
  std::atomic<bool> has_forked;
  std::atomic<bool> exiting;
  std::atomic<bool> follows_waits;  // a function with waits=on has been called

  // A child of vfork sees its parent's memory, and so its parent's Process.
  [[nodiscard]] bool is_callers() const { return pid != 0 && pid == sys::process_id(); }
};

extern constinit PerProcess<Process> this_process;
inline Process& process() { return *this_process; }
inline wire::Header& shared() { return *process().shared.load(); }

// Wakes the collector.
inline void ring_doorbell() {
  shared().doorbell.fetch_add(1);
  sys::wake(shared().doorbell);
}

}  // namespace nexus::probe
