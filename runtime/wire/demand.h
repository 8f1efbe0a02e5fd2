// With `listen`: where the collector serves, and what the open windows want of the probe.
//
// The probe's signal handler reads the rate itself, and the allocator's hooks read whether allocations are wanted. All
// else is work for the watcher thread: the collector writes it here, takes a ticket and rings the bell, and the watcher acknowledges the ticket once that is in effect.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace nexus::wire {

struct ListenAddress {
  enum class Kind : uint8_t { None, Loopback, Host, Unix };

  Kind kind;
  uint8_t follows_heap;  // every thread's allocations are sampled from the start
  uint16_t port;
  uint32_t user;   // who loaded the runtime, and whose collector serves the whole family
  char name[256];  // a host, or an absolute pattern in which only %p and %% are left
};

constexpr size_t kMaxWindows = 8;
constexpr size_t kGlobSize = 256;

// What a request has chosen by name.
struct Glob {
  enum class Kind : uint8_t {
    None,
    TracePoints,  // which are to be awake
    Functions,    // profiled ones; the probe only tells whether there is any
  };
  Kind kind;
  char text[kGlobSize];
};

// While windows are open, each record has one scope for them all, and a second if one of them counts waits. These stand
// in the place of a function's index.
constexpr uint32_t kWindowScope = 0;
constexpr uint32_t kWallWindowScope = 1;

enum class WatcherState : uint32_t { Starting, Runs, Absent };

// The collector writes None or New. The first allocation that finds New begins the sampling, and writes Met.
enum class AllocationDemand : uint32_t { None, New, Met };

struct Demand {
  // From the collector.
  std::atomic<uint64_t> period_ns;       // 0 if no window wants samples
  std::atomic<uint64_t> look_period_ns;  // 0 if none counts waits
  std::atomic<uint32_t> wall_call;  // the call of kWallWindowScope; it is new after each time without one
  std::atomic<uint32_t> wants_every_scope;
  std::atomic<AllocationDemand> wants_allocations;
  Glob globs[kMaxWindows];
  std::atomic<uint32_t> ticket;
  std::atomic<uint32_t> bell;  // the watcher sleeps on it

  // From the probe.
  alignas(64) std::atomic<uint32_t> acknowledged;
  std::atomic<WatcherState> watcher;
  std::atomic<uint32_t> takes_signals;         // the handler is in place, and Setup::signal is final
  std::atomic<uint32_t> sees_allocations;      // the hooks are in place; final once the process listens
  std::atomic<uint32_t> matches[kMaxWindows];  // whether each glob has matched a site
};

// A period of 0 asks for nothing.
constexpr uint64_t shorter_period(uint64_t one_ns, uint64_t other_ns) {
  return one_ns != 0 && (other_ns == 0 || one_ns < other_ns) ? one_ns : other_ns;
}

}  // namespace nexus::wire
