// The simplest lock. Safe anywhere.
#pragma once

#include "probe/system/system.h"

namespace nexus::probe {

// A futex: 0 is free, 1 is held, 2 is held and wanted. Returns false after `timeout_ns` without a change.
inline bool acquire(std::atomic<uint32_t>& lock, uint64_t timeout_ns) {
  uint32_t state = 0;
  if (lock.compare_exchange_strong(state, 1, std::memory_order_acquire)) return true;
  const timespec timeout = sys::to_timespec(timeout_ns);
  while (lock.exchange(2, std::memory_order_acquire) != 0) {
    if (sys::call(SYS_futex, &lock, FUTEX_WAIT_PRIVATE, 2, &timeout) == -ETIMEDOUT) return false;
  }
  return true;
}

inline void release(std::atomic<uint32_t>& lock) {
  if (lock.exchange(0, std::memory_order_release) == 2) sys::call(SYS_futex, &lock, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace nexus::probe
