// Perf events that send no signal: the kernel writes a thread's registers and the top of its stack into a ring, which
// this process reads. Rings are locked memory, so there is one for each CPU that the threads may use, however many they are.
#pragma once

#include <absl/status/statusor.h>
#include <linux/perf_event.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/system.h"
#include "collector/sources/perf_limits.h"
#include "wire/record.h"

namespace nexus::collector {

// One record of a ring.
struct PerfReport {
  enum class Kind : uint8_t { Sample, Birth, Rename, Exec, Death, Throttle };
  Kind kind = Kind::Sample;
  uint64_t time_ns = 0;  // by CLOCK_MONOTONIC
  uint32_t pid = 0;
  uint32_t tid = 0;

  uint32_t ring = 0;
  uint64_t event = 0;  // an inherited event has the id of the one that was opened
  uint64_t period_ns = 0;
  wire::Registers registers{};              // of user code; all zero if the thread has none, as while it ends
  std::vector<uint64_t> general_registers;  // by DWARF number
  std::vector<uint64_t> stack;              // from the stack pointer up

  uint32_t parent = 0;  // of a Birth
  std::string name;     // of a Rename or an Exec
};

class PerfRings {
 public:
  // The period is made longer if the kernel would throttle it. The error says what refuses perf events, and how to allow them.
  static absl::StatusOr<std::unique_ptr<PerfRings>> open(uint64_t period_ns, size_t largest_ring,
                                                         const Cpus& cpus = cpus_of_thread(0));
  ~PerfRings();
  PerfRings(const PerfRings&) = delete;
  PerfRings& operator=(const PerfRings&) = delete;

  [[nodiscard]] uint64_t period_ns() const { return sampling_.sample_period; }
  // It holds for the events that are opened afterwards.
  void set_period(uint64_t period_ns);
  // Whether samples also come while a thread is in the kernel. They have the user stack that led there.
  [[nodiscard]] bool sees_kernel() const { return sampling_.exclude_kernel == 0; }
  // What a sample holds of its stack, in the ring where that is least.
  [[nodiscard]] size_t stack_size() const;

  // Adds a ring for each of these CPUs that has none.
  absl::Status cover(Cpus cpus);
  [[nodiscard]] size_t count() const { return rings_.size(); }

  enum class Reach : uint8_t { Thread, AndItsNewThreads };
  // A thread is sampled on a ring's CPU while its event for that ring is open. They are in the order of the rings.
  using Events = std::vector<base::Descriptor>;
  // Appends the events for the remaining rings. On failure it appends none, and errno tells why.
  bool open_events(uint32_t tid, Reach reach, Events& events);
  // How long the threads have run on other CPUs than those of the events. An entry that is not open stands for an event
  // that the thread has inherited, and only the sum over all threads then has a meaning.
  static int64_t time_elsewhere_ns(const Events& events);

  // What has been written since the last take().
  struct Contents {
    std::vector<PerfReport> reports;  // in the order of time
    bool was_full = false;
    uint64_t lost = 0;  // the kernel tells how many records found no room only as it writes the next
  };
  Contents take();

 private:
  struct Unmap {
    size_t size;
    void operator()(std::byte* memory) const;
  };
  struct Ring {
    int cpu;
    base::Descriptor owner;
    std::unique_ptr<std::byte, Unmap> memory;  // a page of control, and then the records
    size_t size;                               // of the records
    size_t stack_size;
  };

  PerfRings(uint64_t period_ns, size_t largest_ring);
  [[nodiscard]] size_t size_for_more(size_t count) const;
  [[nodiscard]] absl::StatusOr<std::vector<Ring>> map_rings(const Cpus& cpus, size_t size) const;
  void drain(uint32_t ring);
  void drain_until_stopped();

  perf_event_attr sampling_{};
  size_t largest_ring_;
  std::vector<Ring> rings_;  // it grows with `mutex_` held
  // A ring holds only milliseconds, and unwinding can take longer than that, so a thread empties the rings into this.
  std::mutex mutex_;
  Contents contents_;
  size_t queued_bytes_ = 0;
  base::Descriptor stop_;
  std::thread drainer_;
};

}  // namespace nexus::collector
