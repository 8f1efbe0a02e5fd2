// Perf events that signal one of the program's threads as it uses CPU time in user code. The collector holds
// them, so the program has no descriptor of Nexus's. In the kernel they stay silent, and so cut no wait short.
#pragma once

#include <cstdint>

#include "base/system.h"

namespace nexus::collector {

enum class Repeats : uint8_t { Once, Always };

// On failure errno tells why.
base::Descriptor open_perf_event(uint32_t tid, int signal, uint64_t period_ns, Repeats repeats);

// A silent event on the collector itself, which shows whether they are allowed. It also spares the kernel the
// slow switch that it makes for the first event and after the last.
base::Descriptor open_idle_perf_event();

}  // namespace nexus::collector
