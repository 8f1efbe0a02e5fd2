#include "probe/cpu/held_locks.h"

#include <algorithm>
#include <span>

#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

// Each test is a system call. Beyond these locks, a thread tests only those that it was the last to be seen with.
constexpr size_t kLocksTestedByAll = 8;

std::span<const wire::AwaitedLock> listed_locks() {
  const wire::AwaitedLocks& locks = shared().awaited_locks;
  return {locks.entries,
          std::min<size_t>(locks.count.load(std::memory_order_relaxed), wire::kMaxAwaitedLocks)};
}

// The kernel compares, since the lock may have been freed. It is told to wake and move no thread.
bool word_equals(uint64_t address, uint32_t value) {
  const valgrind::ErrorsIgnored ignored;
  uint32_t unused = 0;
  return sys::call(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unused, value) == 0;
}

}  // namespace

bool was_seen_holding_lock(const Thread& thread) {
  return std::ranges::any_of(listed_locks(), [&](const wire::AwaitedLock& entry) {
    return entry.lock.load() != 0 && entry.holder.load() == thread.tid;
  });
}

void report_held_locks(Thread& thread, const wire::Registers& registers) {
  size_t index = 0;
  for (const wire::AwaitedLock& entry : listed_locks()) {
    if (index++ >= kLocksTestedByAll && entry.holder.load() != thread.tid) continue;
    const uint64_t lock = entry.lock.load();
    if (lock == 0 || !word_equals(entry.address_of_owner.load(), thread.tid) || entry.lock.load() != lock)
      continue;
    // After a loss, the next record must be one with clock readings, since it tells of the loss.
    if (!share_thread(thread) || thread.shared->is_losing.load(std::memory_order_relaxed) != 0) return;
    capture(thread, registers,
            {.kind = wire::RecordKind::Holding,
             .time = count_in_handler(),
             .readings = {},
             .intervals = {},
             .held_lock = lock});
  }
}

}  // namespace nexus::probe
