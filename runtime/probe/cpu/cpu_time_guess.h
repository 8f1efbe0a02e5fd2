// A thread's CPU time at a perf sample, where it can be told without asking the kernel.
//
// Reading the CPU clock lets a busy scheduler switch threads at once. The thread would then go on at a tick, with a
// whole period ahead of it, and its samples would keep step with any work that follows the wall clock.
#pragma once

#include <cstdint>

#include "wire/record.h"

namespace nexus::probe {

class CpuTimeGuess {
 public:
  // All in nanoseconds.
  void correct(uint64_t wall, uint64_t cpu) { off_cpu_ = wall - cpu; }

  // Two samples that are only a period apart leave no room for a wait. A guess can be slightly ahead of the clock,
  // which leaves out time that a hypervisor took.
  template <class ReadClock>
  uint64_t at_sample(uint64_t wall, uint64_t period, ReadClock read_clock) {
    if (wall - last_sample_ > period + wire::kShortestWait) correct(wall, read_clock());
    last_sample_ = wall;
    return wall - off_cpu_;
  }

 private:
  uint64_t off_cpu_ = 0;
  uint64_t last_sample_ = 0;
};

}  // namespace nexus::probe
