// Finds the label `target`: the file, pipe or socket that a sleeping thread waits on.
#pragma once

#include <string>

#include "collector/unwind/process_memory.h"
#include "collector/watcher/socket_names.h"
#include "collector/watcher/task_reader.h"

namespace nexus::collector {

class Targets {
 public:
  Targets(const ProcFolder& proc, const ProcessMemory& memory)
      : proc_(proc), memory_(memory), sockets_(proc) {}

  // The name is empty unless the thread, as it was last read, still sleeps in a system call with one descriptor.
  // Descriptors are reused, so each sleep is read anew.
  Target read(TaskReader& task, bool is_long_wait);

 private:
  const ProcFolder& proc_;
  const ProcessMemory& memory_;
  SocketNames sockets_;
};

}  // namespace nexus::collector
