// With `listen`: where the collector serves, and what the open HTTP requests want of the probe.
//
// No thread of the program waits for requests. The signal handler reads the rate, the allocator's hooks read whether
// allocations are wanted, and a trace point reads the globs when the collector has made its site new again.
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

constexpr size_t kMaxRequests = 8;
constexpr size_t kGlobSize = 256;

// A trace site that the probe has met. It lies in the program's private memory, and never changes once it is listed.
struct MetSite {
  uint64_t site;  // the address of its nexus_site
  uint64_t name;  // that of its qualified name
  uint64_t name_size;
  uint64_t earlier;     // that of the MetSite before it, or 0
  uint64_t is_lasting;  // its module is never unloaded, so the collector may write to it
};

// While requests are open, each record has one scope for them all, and a second if one of them counts waits. These stand
// in the place of a function's index.
constexpr uint32_t kRequestScope = 0;
constexpr uint32_t kWallRequestScope = 1;

// The collector writes None or New. The first allocation that finds New begins the sampling, and writes Met.
enum class AllocationDemand : uint32_t { None, New, Met };

struct Demand {
  // From the collector.
  std::atomic<uint64_t> period_ns;       // 0 if no request wants samples
  std::atomic<uint64_t> look_period_ns;  // of the watcher; 0 if no request wants wall time
  std::atomic<uint32_t> wall_call;  // the call of kWallRequestScope; it is new after each time without one
  std::atomic<uint32_t> wants_every_scope;
  std::atomic<AllocationDemand> wants_allocations;
  char globs[kMaxRequests][kGlobSize];  // of the trace points that are to be awake; empty ones are unused
  std::atomic<uint32_t> ticket;         // changes after any of the above has
  std::atomic<uint32_t> acknowledged;   // the ticket after which the watcher has last looked at every thread
  std::atomic<uint32_t> writes_sites;   // the collector can write to the program's memory

  // From the probe.
  alignas(64) std::atomic<uint32_t> is_ready;  // the next two are final
  std::atomic<uint32_t> takes_signals;         // the handler is in place, and Setup::signal is final
  std::atomic<uint32_t> sees_allocations;      // the allocator is hooked
  std::atomic<uint64_t> latest_met_site;       // the address of a MetSite, or 0
};

// A period of 0 asks for nothing.
constexpr uint64_t shorter_period(uint64_t one_ns, uint64_t other_ns) {
  return one_ns != 0 && (other_ns == 0 || one_ns < other_ns) ? one_ns : other_ns;
}

}  // namespace nexus::wire
