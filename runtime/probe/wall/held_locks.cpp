#include "probe/wall/held_locks.h"

#include <algorithm>
#include <span>

#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

// Each test is a system call. Beyond these locks, a thread tests only those that it was the last to be seen with.
constexpr size_t kLocksTestedByAll = 8;

std::span<AwaitedLock> listed_locks() {
  Process& self = process();
  return {self.awaited_locks, self.awaited_lock_count.load(std::memory_order_relaxed)};
}

// The kernel compares, since the lock may have been freed. It is told to wake and move no thread.
bool word_equals(uint64_t address, uint32_t value) {
  const valgrind::ErrorsIgnored ignored;
  uint32_t unused = 0;
  return sys::call(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unused, value) == 0;
}

}  // namespace

void ask_holders_for_samples(uint64_t lock, uint64_t address_of_owner, uint32_t holder) {
  Process& self = process();
  const std::span all(self.awaited_locks);
  auto entry = std::ranges::find_if(all, [&](const AwaitedLock& each) { return each.lock.load() == lock; });
  if (entry == all.end()) entry = std::ranges::min_element(all, {}, &AwaitedLock::asked_at);
  if (entry->lock.load() != lock) entry->lock.store(0);
  entry->address_of_owner.store(address_of_owner);
  entry->holder.store(holder);
  entry->lock.store(lock);
  entry->asked_at = count_in_handler();
  const auto count = static_cast<uint32_t>(entry - all.begin()) + 1;
  self.awaited_lock_count.store(std::max(self.awaited_lock_count.load(), count));
}

void stop_asking_quiet_holders() {
  uint32_t count = 0;
  for (AwaitedLock& entry : listed_locks()) {
    if (counts_to_ns(since(entry.asked_at, count_in_handler())) < sys::kSecond) {
      count = static_cast<uint32_t>(&entry - process().awaited_locks) + 1;
    } else {
      entry.lock.store(0);
      entry.asked_at = 0;
    }
  }
  process().awaited_lock_count.store(count);
}

void report_held_locks(Thread& thread, const wire::Registers& registers) {
  size_t index = 0;
  for (const AwaitedLock& entry : listed_locks()) {
    if (index++ >= kLocksTestedByAll && entry.holder.load() != thread.tid) continue;
    const uint64_t lock = entry.lock.load();
    if (lock == 0 || !word_equals(entry.address_of_owner.load(), thread.tid) || entry.lock.load() != lock)
      continue;
    // The news of a loss must go with a record of time.
    if (thread.shared->is_losing.load(std::memory_order_relaxed) != 0) return;
    capture(thread, registers,
            {.kind = wire::RecordKind::Holding,
             .time = count_in_handler(),
             .readings = {},
             .intervals = {},
             .held_lock = lock});
  }
}

}  // namespace nexus::probe
