// What the collector's open windows want of this process; see wire/demand.h. Safe in signal handlers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "options/values.h"
#include "probe/core/process.h"

namespace nexus::probe {

inline bool listens() { return program.setup.listen.kind != wire::ListenAddress::Kind::None; }

// Null without `listen`, before the process has its collector, and once it is exiting.
inline wire::Demand* demand() {
  if (!listens()) return nullptr;
  wire::Header* header = process().shared.load(std::memory_order_acquire);
  return header != nullptr && !process().exiting.load(std::memory_order_relaxed) ? &header->demand : nullptr;
}

inline bool is_demanded(std::atomic<uint32_t> wire::Demand::* what) {
  const wire::Demand* now = demand();
  return now != nullptr && (now->*what).load(std::memory_order_relaxed) != 0;
}

// 0 if there is no such demand.
inline uint64_t demanded(std::atomic<uint64_t> wire::Demand::* period) {
  const wire::Demand* now = demand();
  const uint64_t ns = now != nullptr ? (now->*period).load(std::memory_order_relaxed) : 0;
  return ns != 0 ? std::clamp(ns, sys::kSecond / options::kMaxRate, sys::kSecond) : 0;
}

inline bool window_wants_samples() { return demanded(&wire::Demand::period_ns) != 0; }

// The shortest that any function or window asks for, or 0.
inline uint64_t sampling_period_ns() {
  return wire::shorter_period(process().period_ns.load(std::memory_order_relaxed),
                              demanded(&wire::Demand::period_ns));
}
inline uint64_t look_period_ns() {
  return wire::shorter_period(process().wall_period_ns.load(std::memory_order_relaxed),
                              demanded(&wire::Demand::look_period_ns));
}

}  // namespace nexus::probe
