#pragma once

#include "collector/process/call_clock.h"
#include "collector/process/proc_folder.h"

namespace nexus::collector {

// What the unwinder knows of the process whose stacks it walks.
struct Program {
  const wire::Setup& setup;
  const ProcFolder& proc;
  wire::Header* probe;  // where unwind rules are published; null if the process has no probe
};

}  // namespace nexus::collector
