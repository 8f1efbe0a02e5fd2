// When samples are wanted: in the window that `delay` and `duration` set, and while the collector has an HTTP request for
// them (see wire/demand.h). Safe in signal handlers.
#pragma once

#include <cstdint>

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

struct Window {
  uint64_t start_ns;  // by CLOCK_MONOTONIC
  uint64_t end_ns;
  bool is_set;
  std::atomic<bool> has_ended;
};
extern constinit PerProcess<Window> window;

// Whether the files want the samples that are taken now.
inline bool sampling_is_on() {
  if (program.paused.load(std::memory_order_relaxed) || process().exiting.load()) return false;
  return !window->is_set ||
         sys::read_clock(CLOCK_MONOTONIC) - window->start_ns < window->end_ns - window->start_ns;
}

// Whether they will never want another.
inline bool sampling_is_over() {
  if (window->is_set && sys::read_clock(CLOCK_MONOTONIC) >= window->end_ns) window->has_ended.store(true);
  return process().exiting.load() || window->has_ended.load();
}

}  // namespace nexus::probe
