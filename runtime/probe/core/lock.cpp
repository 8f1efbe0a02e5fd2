#include "probe/core/lock.h"

#include <utility>

namespace nexus::probe {
namespace {

constexpr uint64_t kLongestFork = 20 * sys::kMillisecond;
constexpr uint64_t kPollInterval = sys::kMillisecond / 4;

NEXUS_THREAD_LOCAL bool is_forking = false;

NEXUS_PER_PROCESS PerProcess<std::atomic<uint32_t>> process_lock;
NEXUS_PER_PROCESS PerProcess<std::atomic<uint32_t>> forks_under_way;

}  // namespace

ProcessLock::ProcessLock() {
  for (uint64_t deadline_ns = 0;;) {
    lock(*process_lock);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    const uint32_t forks = forks_under_way->load();
    if (forks == 0 || is_forking) return;
    const uint64_t now_ns = sys::read_clock(CLOCK_MONOTONIC);
    if (deadline_ns == 0) deadline_ns = now_ns + kLongestFork;
    if (now_ns >= deadline_ns) return;
    unlock(*process_lock);
    sys::wait(*forks_under_way, forks, kPollInterval);
  }
}

ProcessLock::~ProcessLock() { unlock(*process_lock); }

void begin_fork() {
  is_forking = true;
  forks_under_way->fetch_add(1);
  while (process_lock->load() != 0) sys::sleep(kPollInterval);
}

void end_fork() {
  // A child's count is zero already.
  if (std::exchange(is_forking, false) && forks_under_way->load() != 0) forks_under_way->fetch_sub(1);
}

}  // namespace nexus::probe
