#include "probe/wall/holders.h"

#include <algorithm>
#include <utility>

#include "probe/cpu/timers.h"
#include "probe/wall/glibc_locks.h"
#include "probe/wall/held_locks.h"

namespace nexus::probe {
namespace {

Thread* thread_with(uint32_t tid) {
  const Process& self = process();
  const uint32_t slots = std::min<uint32_t>(self.slot_count.load(), wire::kMaxThreads);
  for (uint32_t slot = 0; slot < slots; ++slot) {
    Thread* thread = self.owners[slot].load() == tid ? self.slots[slot].load() : nullptr;
    if (thread != nullptr && thread->tid == tid) return thread;
  }
  return nullptr;
}

// Returns 0 if the thread has not been listed yet.
uint32_t proc_tid_of(uint32_t tid, const Holders::Tools& tools) {
  if (process().proc_pid == process().pid) return tid;
  const auto find = [&] {
    const std::span<WatchedThread> all = tools.slotless.all();
    const auto found = std::ranges::find(all, tid, &WatchedThread::tid);
    return found != all.end() ? found->proc_tid : 0;
  };
  if (find() == 0) tools.slotless.update(tools.reader, tools.watcher_tid);
  return find();
}

}  // namespace

Holders::Lock* Holders::entry_of(uint64_t address) {
  constexpr size_t kPlaces = 16;
  const size_t first = (address * 0x9e37'79b9'7f4a'7c15) >> 40;
  Lock* free = nullptr;
  for (size_t place = first; place < first + kPlaces; ++place) {
    Lock& lock = locks_[place % kCapacity];
    if (lock.address == address) return &lock;
    if (lock.address == 0 && free == nullptr) free = &lock;
  }
  if (free == nullptr) return nullptr;
  free->address = address;
  used_[used_count_++] = static_cast<uint16_t>(free - locks_);
  return free;
}

void Holders::change_holder(Lock& lock, uint32_t tid, const Tools& tools) {
  lock.thread = tid != 0 ? thread_with(tid) : nullptr;
  const uint32_t proc_tid = lock.thread != nullptr ? lock.thread->proc_tid
                            : tid != 0             ? proc_tid_of(tid, tools)
                                                   : 0;
  tools.reader.reassign(lock.holder, tid, proc_tid);
}

void Holders::look_at(Lock& lock, const wire::LockWait& wait, const Tools& tools) {
  const uint32_t tid = tools.reader.read_owner(wait);
  WatchedThread& holder = lock.holder;
  const bool is_unlisted = tid != 0 && holder.proc_tid == 0;
  const bool has_left_slot = lock.thread != nullptr && lock.thread->tid != tid;
  if (tid != holder.tid || is_unlisted || has_left_slot) change_holder(lock, tid, tools);
  tools.reader.look_at_holder(holder, lock.thread, wait, tools.round);
  if (tid == 0 || holder.state == wire::ThreadState::Asleep) return;

  ask_holders_for_samples(wait.lock, address_of_owner(wait), tid);
  if (lock.thread == nullptr) lock.thread = thread_with(tid);
  if (lock.thread == nullptr || !lock.thread->cpu.armed) signal_holder(tid);
}

void Holders::follow(const WatchedThread& waiter, const Tools& tools) {
  if (waiter.state != wire::ThreadState::Asleep) return;
  const Round& round = tools.round;
  const bool is_new_wait = waiter.fell_asleep_at >= round.start;
  for (wire::LockWait wait = waiter.awaited; wait.kind != wire::LockKind::None;) {
    Lock* lock = entry_of(wait.lock);
    if (lock == nullptr) return;
    const bool was_followed = std::exchange(lock->followed_in, round.start) == round.start;
    WatchedThread& holder = lock->holder;
    const bool is_due = is_new_wait ? holder.looked_at < round.start : round.start >= holder.next_look_at;
    if (was_followed && !is_due) return;
    if (is_due) look_at(*lock, wait, tools);
    wait = holder.state == wire::ThreadState::Asleep ? holder.awaited : wire::LockWait{};
  }
}

void Holders::end_round(ThreadReader& reader, const Round& round) {
  for (size_t index = used_count_; index-- > 0;) {
    Lock& lock = locks_[used_[index]];
    if (lock.followed_in == round.start) continue;
    reader.reassign(lock.holder, 0, 0);
    lock = {};
    used_[index] = used_[--used_count_];
  }
  stop_asking_quiet_holders();
}

}  // namespace nexus::probe
