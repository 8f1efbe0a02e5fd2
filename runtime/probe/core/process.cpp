#include "probe/core/process.h"

#include "probe/core/demand.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<Process> this_process;
NEXUS_PER_PROCESS PerProcess<Window> window;

}  // namespace nexus::probe
