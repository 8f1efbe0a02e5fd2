// Variables that belong to one process. A child of fork finds them all zero, even if no fork handler ran.
//
// Each folder defines its own, as in `NEXUS_PER_PROCESS PerProcess<Timers> timers;`. The linker gathers them in one
// section, and make_process() maps a copy of it that the kernel wipes in a child. Until then they read as zero, and
// what is written to them is lost.
#pragma once

#include <atomic>
#include <cstdint>

#define NEXUS_PER_PROCESS [[gnu::section("nexus_process")]] constinit

namespace nexus::probe {

// From the section to its copy, or 0 before make_process().
inline constinit std::atomic<uintptr_t> distance_to_process{0};

template <class State>
class alignas(8) PerProcess {
 public:
  State* operator->() {
    return reinterpret_cast<State*>(reinterpret_cast<uintptr_t>(&zero_) + distance_to_process.load());
  }
  State& operator*() { return *operator->(); }

 private:
  State zero_{};
};

}  // namespace nexus::probe
