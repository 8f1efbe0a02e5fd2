#pragma once

#include <sys/resource.h>

#include <algorithm>

#include "probe/signal_safe/system.h"

namespace nexus::probe {

// For a thread or process with a descriptor table of its own.
inline void close_from(unsigned first) {
  constexpr long kCloseRange = 436;
  if (sys::call(kCloseRange, first, ~0U, 0) == 0) return;
  const uint64_t limit = std::min<uint64_t>(sys::limit_of(RLIMIT_NOFILE), 1 << 20);
  for (uint64_t descriptor = first; descriptor < limit; ++descriptor) {
    sys::call(SYS_close, descriptor);
  }
}

}  // namespace nexus::probe
