// What ties a collector to one process: the memory that they share, and the news of the process's end.
#pragma once

#include <linux/futex.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>

#include "base/system.h"
#include "wire/header.h"

namespace nexus::collector {

class Link : public std::enable_shared_from_this<Link> {
 public:
  // `memory` is the probe's own descriptor. The caller must close it, since it holds the probe's lock. Returns null if
  // it is no memory of a probe's.
  static std::shared_ptr<Link> open(int memory);
  Link(base::Descriptor file, std::span<std::byte> memory) : file_(std::move(file)), memory_(memory) {}
  ~Link();

  // Why this collector cannot work with the probe, or null. Until then, only the header's first five fields are there.
  [[nodiscard]] const char* flaw() const;
  [[nodiscard]] std::span<std::byte> memory() const { return memory_; }
  [[nodiscard]] wire::Header& header() const { return *reinterpret_cast<wire::Header*>(memory_.data()); }

  void watch(pid_t pid);
  // From now on, the doorbell rings when the process execs or dies, unless threads are scarce.
  void ring_when_broken();
  bool is_broken();
  // When it was last found intact, and first found broken, by CLOCK_REALTIME.
  [[nodiscard]] uint64_t intact_ns() const { return intact_ns_; }
  [[nodiscard]] uint64_t broken_ns() const { return broken_ns_; }

 private:
  base::Descriptor file_;
  std::span<std::byte> memory_;
  pid_t pid_ = 0;
  base::Descriptor process_;
  uint64_t intact_ns_ = 0;
  std::atomic<uint64_t> broken_ns_ = 0;
};

// While one exists, the kernel tells the probe of the calling thread's death through Header::collector_life. That needs no
// process id and no right to signal. A robust pthread mutex would keep pointers where the program can change them.
class LifeSign {
 public:
  explicit LifeSign(wire::Header& header);
  LifeSign(const LifeSign&) = delete;
  LifeSign& operator=(const LifeSign&) = delete;
  ~LifeSign();

 private:
  robust_list_head head_{};
  robust_list entry_{};
  robust_list_head* libcs_head_ = nullptr;
};

// Waits this long at most. `process` is a pidfd, or -1 where the kernel has none.
bool has_died(pid_t pid, int process, int timeout_ms);
base::Descriptor open_process(pid_t pid);

}  // namespace nexus::collector
