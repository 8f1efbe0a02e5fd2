// A suspended coroutine is on no thread's list of calls, so its call has entries in a table of shared memory instead.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "wire/header.h"
#include "wire/stopwatch.h"

namespace nexus::wire {

// A call has a first entry from its first suspension to its end. With clock=wall, it has one for each co_await at which
// it has waited, of which the first entry is one. Whichever thread runs the call writes them.
struct alignas(64) CoroutineEntry {
  std::atomic<uint64_t> call;       // its id, which is set last; 0 for a free entry
  std::atomic<Stopwatch> duration;  // of the call, in counts; only the first entry has it
  std::atomic<Stopwatch> waited;    // at this co_await, by sampled_count
  std::atomic<uint64_t> address;    // a return address within the co_await, or 0
  uint32_t function;
  uint32_t tid;  // of the thread that the call was on as it got the entry
  ThreadName thread;
  uint8_t is_first;
  std::atomic<uint8_t> has_ended;  // the call has ended and is kept; the collector frees the entry
  std::atomic<uint16_t> labels;    // a LabelSetId: those that the call had as it last suspended here
};
static_assert(sizeof(CoroutineEntry) == 64);

// The nearest count that lies between the end of `delay` and that of `duration`.
inline uint64_t count_in_window(const Header& header, const Setup& setup, uint64_t count) {
  const auto count_at = [&](uint64_t ns) {
    const double counts = static_cast<double>(ns - std::min(ns, setup.origin_ns)) / setup.ns_per_count;
    return setup.origin_count + static_cast<uint64_t>(std::min(counts, 1e18));
  };
  return std::min(std::max(count, count_at(header.window_start_ns.load(std::memory_order_relaxed))),
                  count_at(header.window_end_ns.load(std::memory_order_relaxed)));
}

// `count`, which lies in the window, less the time spent in nexus::pause(). So it stands still while nothing is sampled.
inline uint64_t sampled_count(const Header& header, uint64_t count) {
  return count - header.time_paused.load(std::memory_order_relaxed).read(count);
}

}  // namespace nexus::wire
