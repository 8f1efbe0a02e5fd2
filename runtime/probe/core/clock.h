// The clock that times calls. Its readings are called counts: they are of the CPU's counter where that is steady, and
// else nanoseconds of CLOCK_MONOTONIC.
#pragma once

#include <cstdint>
#include <ctime>

#include "probe/core/program.h"
#include "wire/counter.h"

namespace nexus::probe {

// Chooses between the CPU's counter and CLOCK_MONOTONIC, and fills in the clock's part of the setup.
void calibrate_clock(wire::Setup& setup);

// Reads the clock through libc, which needs no system call for it.
inline uint64_t monotonic_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return sys::to_ns(time);
}

inline uint64_t read_count() { return program.setup.counter != 0 ? wire::read_counter() : monotonic_ns(); }

// Two CPUs' counters may differ by a little, so a later reading can be the lower one.
constexpr uint64_t since(uint64_t earlier, uint64_t later) { return later > earlier ? later - earlier : 0; }

// Like read_count(), but without libc, which a signal handler must not call.
inline uint64_t count_in_handler() {
  return program.setup.counter != 0 ? wire::read_counter() : sys::read_clock(CLOCK_MONOTONIC);
}

inline uint64_t counts_to_ns(uint64_t counts) {
  return static_cast<uint64_t>(static_cast<double>(counts) * program.setup.ns_per_count);
}

inline uint64_t ns_to_counts(uint64_t ns) {
  return static_cast<uint64_t>(static_cast<double>(ns) / program.setup.ns_per_count);
}

}  // namespace nexus::probe
