#include "probe/core/process_lock.h"

#include <utility>

#include "probe/core/lock.h"
#include "probe/core/process.h"

namespace nexus::probe {
namespace {

constexpr uint64_t kLongestFork = 20 * sys::kMillisecond;
constexpr uint64_t kGlance = sys::kMillisecond / 4;

NEXUS_THREAD_LOCAL bool is_forking = false;

}  // namespace

ProcessLock::ProcessLock() {
  Process& self = process();
  for (uint64_t deadline_ns = 0;;) {
    lock(self.lock);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    const uint32_t forks = self.forks.load();
    if (forks == 0 || is_forking) return;
    const uint64_t now_ns = sys::read_clock(CLOCK_MONOTONIC);
    if (deadline_ns == 0) deadline_ns = now_ns + kLongestFork;
    if (now_ns >= deadline_ns) return;
    unlock(self.lock);
    sys::wait(self.forks, forks, kGlance);
  }
}

ProcessLock::~ProcessLock() { unlock(process().lock); }

void begin_fork() {
  Process& self = process();
  is_forking = true;
  self.forks.fetch_add(1);
  const timespec glance = sys::to_timespec(kGlance);
  while (self.lock.load() != 0) sys::call(SYS_nanosleep, &glance, 0);
}

void end_fork() {
  if (!std::exchange(is_forking, false)) return;
  // A child's count is zero already.
  std::atomic<uint32_t>& forks = process().forks;
  if (forks.load() != 0) forks.fetch_sub(1);
}

}  // namespace nexus::probe
