// Perf events that signal one of the program's threads as it uses CPU time in user code. The collector holds
// them, so the program has no descriptor of Nexus's. In the kernel they stay silent, and so cut no wait short.
#pragma once

#include <cstdint>
#include <string>

#include "base/system.h"
#include "collector/process/host.h"

namespace nexus::collector {

enum class Repeats : uint8_t { Once, Always };

// On failure errno tells why.
base::Descriptor open_perf_event(const Host& host, uint32_t tid, uint64_t period_ns, Repeats repeats);

// A paused event keeps what is left of its period.
void pause_perf_event(const base::Descriptor& event);
void resume_perf_event(const base::Descriptor& event);

// A silent event on the collector itself, which shows whether they are allowed. It also spares the kernel the
// slow switch that it makes for the first event and after the last.
base::Descriptor open_idle_perf_event();

// Whether the kernel ends an event as its program execs, which it does since Linux 5.13.
bool events_end_at_exec();

// A period 1 to 3% off the round one drifts through any loop of the program, instead of keeping step with it.
constexpr uint64_t off_round(uint64_t period_ns, uint64_t random) {
  return period_ns - (period_ns * (11 + (random % 19)) / 1000);
}

// A sentence, for when they are refused.
std::string how_to_allow_perf_events();

}  // namespace nexus::collector
