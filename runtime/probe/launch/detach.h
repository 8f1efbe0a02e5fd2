// How the collector and the watcher let go of what they inherit from the thread that starts them. Raw system
// calls only.
#pragma once

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "probe/core/program.h"
#include "probe/core/system.h"

namespace nexus::probe {

// Older headers lack it; it is the same on both architectures.
constexpr long kCloseRange = 436;

// For a thread or process with a descriptor table of its own.
inline void close_from(unsigned first) {
  if (sys::call(kCloseRange, first, ~0U, 0) == 0) return;
  const uint64_t limit = std::min<uint64_t>(sys::limit_of(RLIMIT_NOFILE), 1 << 20);
  for (uint64_t descriptor = first; descriptor < limit; ++descriptor) {
    sys::call(SYS_close, descriptor);
  }
}

// With descriptors of its own, a thread neither takes the program's numbers nor loses its files to close().
inline bool leave_descriptor_table() {
  constexpr unsigned kUnshare = 2;
  if (sys::call(kCloseRange, 0, ~0U, kUnshare) == 0) return true;
  if (sys::call(SYS_unshare, CLONE_FILES) != 0) return false;
  close_from(0);
  return true;
}

// Beside a pinned or real-time thread, a helper would either delay it or never run.
inline void schedule_as_at_start() {
  const long policy = sys::call(SYS_sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK;
  const sched_param ordinary{};
  sys::call(SYS_sched_setaffinity, 0, sizeof program.first_cpus, &program.first_cpus);
  if (policy == SCHED_FIFO || policy == SCHED_RR)
    sys::call(SYS_sched_setscheduler, 0, SCHED_OTHER, &ordinary);
}

}  // namespace nexus::probe
