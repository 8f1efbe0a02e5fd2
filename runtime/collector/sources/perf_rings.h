// Perf events that send no signal: the kernel writes a thread's registers and the top of its stack into a ring, which
// this process reads. There is one ring for each CPU, however many threads there are, since rings are locked memory.
#pragma once

#include <absl/status/statusor.h>
#include <linux/perf_event.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/system.h"
#include "wire/record.h"

namespace nexus::collector {

// One record of a ring.
struct PerfReport {
  enum class Kind : uint8_t { Sample, Birth, Rename, Exec, Death };
  Kind kind = Kind::Sample;
  uint64_t time_ns = 0;  // by CLOCK_MONOTONIC
  uint32_t pid = 0;
  uint32_t tid = 0;

  uint32_t ring = 0;
  uint64_t event = 0;           // an inherited event has the id of the one that was opened
  wire::Registers registers{};  // of user code; all zero if the thread has none, as while it ends
  std::vector<uint64_t> stack;  // from the stack pointer up

  uint32_t parent = 0;  // of a Birth
  std::string name;     // of a Rename or an Exec
};

class PerfRings {
 public:
  // The error says what refuses perf events, and how to allow them.
  static absl::StatusOr<std::unique_ptr<PerfRings>> open(uint64_t period_ns, size_t largest_ring);
  ~PerfRings();
  PerfRings(const PerfRings&) = delete;
  PerfRings& operator=(const PerfRings&) = delete;

  [[nodiscard]] uint64_t period_ns() const { return sampling_.sample_period; }
  // Whether samples also come while a thread is in the kernel. They have the user stack that led there.
  [[nodiscard]] bool sees_kernel() const { return sampling_.exclude_kernel == 0; }
  [[nodiscard]] size_t stack_size() const { return sampling_.sample_stack_user; }

  enum class Reach : uint8_t { Thread, AndItsNewThreads };
  // The thread is sampled while these are open. On failure there are none, and errno tells why.
  std::vector<base::Descriptor> open_events(uint32_t tid, Reach reach);

  // What has been written since the last take().
  struct Haul {
    std::vector<PerfReport> reports;  // in the order of time
    bool was_full = false;
    uint64_t lost = 0;  // the kernel tells how many records found no room only as it writes the next
  };
  Haul take();

 private:
  struct Ring {
    int cpu;
    base::Descriptor owner;
    std::span<std::byte> memory;
  };

  explicit PerfRings(uint64_t period_ns);
  bool map_rings(size_t size);
  void unmap_rings();
  void drain(uint32_t ring);
  void drain_until_stopped();

  perf_event_attr sampling_{};
  std::vector<Ring> rings_;
  // A ring holds only milliseconds, and unwinding can take longer than that, so a thread empties the rings into this.
  std::mutex mutex_;
  Haul haul_;
  size_t queued_bytes_ = 0;
  base::Descriptor stop_;
  std::thread drainer_;
};

}  // namespace nexus::collector
