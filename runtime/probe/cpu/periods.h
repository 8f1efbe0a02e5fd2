// How often the threads of this process are to be sampled, for its functions and for HTTP requests. Safe in signal handlers.
#pragma once

#include <algorithm>

#include "options/values.h"
#include "probe/core/demand.h"

namespace nexus::probe {

// What the functions that have been called so far ask for. Written under a ProcessLock.
struct Sampling {
  std::atomic<uint64_t> period_ns;       // the shortest; 0 until the first call
  std::atomic<uint64_t> wall_period_ns;  // the shortest of those with clock=wall, or 0
  bool has_all_threads;
  bool follows_locks;
};
extern constinit PerProcess<Sampling> sampling;

// 0 if there is no such demand.
inline uint64_t demanded(std::atomic<uint64_t> wire::Demand::* period) {
  const wire::Demand* now = demand();
  const uint64_t ns = now != nullptr ? (now->*period).load(std::memory_order_relaxed) : 0;
  return ns != 0 ? std::clamp(ns, sys::kSecond / options::kMaxRate, sys::kSecond) : 0;
}

inline bool request_wants_samples() { return demanded(&wire::Demand::period_ns) != 0; }

// Whether a function has waits=on, or a request counts waits.
inline bool follows_waits() {
  return process().follows_waits.load(std::memory_order_acquire) ||
         demanded(&wire::Demand::look_period_ns) != 0;
}

// The shortest that any function or request asks for, or 0.
inline uint64_t sampling_period_ns() {
  return wire::shorter_period(sampling->period_ns.load(std::memory_order_relaxed),
                              demanded(&wire::Demand::period_ns));
}

// The period that the collector has settled on, or 0.
inline uint64_t settled(std::atomic<uint64_t> wire::Periods::* period) {
  return std::min((shared().periods.*period).load(std::memory_order_relaxed), sys::kSecond);
}

// 0 while no profile counts waits.
inline uint64_t look_period_ns() {
  const uint64_t asked_ns = wire::shorter_period(sampling->wall_period_ns.load(std::memory_order_relaxed),
                                                 demanded(&wire::Demand::look_period_ns));
  return asked_ns != 0 ? std::max(asked_ns, settled(&wire::Periods::look_ns)) : 0;
}

}  // namespace nexus::probe
