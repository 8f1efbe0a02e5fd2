// The clock that times calls.
#pragma once

#include <cstdint>
#include <ctime>

#include "probe/core/process.h"

namespace nexus::probe {

// Chooses between the CPU's counter and CLOCK_MONOTONIC, and fills in the clock's part of the setup.
void calibrate_clock(wire::Setup& setup);

// Through libc, which needs no system call for it.
inline uint64_t monotonic_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return sys::to_ns(time);
}

inline uint64_t read_count() { return program.setup.counter != 0 ? wire::read_counter() : monotonic_ns(); }

}  // namespace nexus::probe
