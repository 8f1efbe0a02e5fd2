// The views that the collector has of a process with a probe. Code that needs only one or two of them takes those.
// One thread uses a Host; another makes its own from the same memory.
#pragma once

#include "collector/process/blocks.h"
#include "collector/process/call_clock.h"
#include "collector/process/proc_folder.h"

namespace nexus::collector {

struct Host {
  explicit Host(std::span<std::byte> bytes) : memory(bytes) {}
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  SharedMemory memory;
  const wire::Setup& setup = memory.setup();
  ProcFolder proc{setup.pid, setup.proc_pid};
  CallClock clock{setup};
  Functions functions{memory.listens()};
  Blocks blocks{memory, functions};
  Periods periods;  // only in the Host of the session's thread
};

}  // namespace nexus::collector
