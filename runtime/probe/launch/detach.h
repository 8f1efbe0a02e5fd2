// How the collector lets go of what it inherits from the thread that starts it. Raw system calls only.
#pragma once

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "base/system_calls.h"
#include "probe/core/proc_files.h"
#include "probe/core/program.h"
#include "probe/core/system.h"

namespace nexus::probe {

inline void close_from(unsigned first) {
  if (sys::call(SYS_close_range, first, ~0U, 0) == 0) return;
  // Before Linux 5.9, and in gVisor. A container's limit is often a million, and trying each number takes a second.
  const long folder = sys::call(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
  if (folder >= 0) {
    sys::for_each_number_in(folder, [&](uint32_t descriptor) {
      if (descriptor >= first && descriptor != folder) sys::call(SYS_close, descriptor);
    });
    sys::call(SYS_close, folder);
    return;
  }
  const uint64_t limit = std::min<uint64_t>(sys::limit_of(RLIMIT_NOFILE), 1 << 20);
  for (uint64_t descriptor = first; descriptor < limit; ++descriptor) {
    sys::call(SYS_close, descriptor);
  }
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
