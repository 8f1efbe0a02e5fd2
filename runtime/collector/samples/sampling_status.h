// The sources keep this up to date, and recordings read it to count samples and to explain what is missing.
#pragma once

#include <cstdint>
#include <string>

namespace nexus::collector {

// How the process is being sampled, which holds for all of its recordings.
struct SamplingStatus {
  uint32_t signal = 0;
  uint64_t period_ns = 0;              // the shortest that any function asks for; 0 before the first
  uint64_t finest_period_ns = 0;       // the shortest that the machine allows, if it has a limit
  size_t stack_size_from_outside = 0;  // what a sample holds of its stack, if the process has no probe
  uint64_t in_lockstep_ns = 0;  // of threads that keep step with the tick, and that only ticks could sample
  bool is_confined = false;     // the program's seccomp filter allows no signal
  std::string why_coarse;
  std::string why_off;
};

}  // namespace nexus::collector
