#include "collector/watcher/holders.h"

#include <algorithm>

namespace nexus::collector {

using wire::ThreadState;

uint32_t Holders::read_owner(const wire::LockWait& wait) const {
  LockWords words{};
  return memory_.read_all(wait.lock, std::span(&words, 1)) ? owner_in(words, wait.kind) : 0;
}

bool Holders::send_with_stack(RawSample look, WatchedThread& holder, const wire::LockWait& wait) {
  looks_.add_stack(look, holder.task, holder.slot, calls_.read_own_calls(holder.slot));
  look.header.awaited = lock_wait_of(holder.task.latest().futex);
  // The thread may have let go of the lock before it fell asleep.
  return read_owner(wait) == holder.task.tid() && !holder.task.has_moved() && looks_.send(std::move(look));
}

void Holders::look_at(Lock& lock, const wire::LockWait& wait, const Round& round) {
  const uint32_t owner = read_owner(wait);
  WatchedThread* holder = owner != 0 ? &threads_.keep(owner, round) : nullptr;
  if (holder != nullptr && !holder->task.update()) holder = nullptr;
  RawSample look = holder != nullptr ? Looks::make(wire::RecordKind::HolderLook, holder->task) : RawSample{};
  look.header.kind = wire::RecordKind::HolderLook;
  look.header.held_lock = wait.lock;
  // All looks of a round have its time, so that this one comes before those at the waiters.
  look.header.time = lock.looked_in = round.start;

  if (std::exchange(lock.holder, look.header.tid) != look.header.tid) lock.sleep = {};
  lock.awaited = {};
  if (holder == nullptr || look.header.state != ThreadState::Asleep) {
    lock.sleep = {};
    if (holder != nullptr) ask_for_samples(wait, owner);
    looks_.send(std::move(look));
    return;
  }
  const TaskState& seen = holder->task.latest();
  Sleep& sleep = lock.sleep;
  if (std::exchange(sleep.progress, seen.progress) == seen.progress && sleep.has_sent_stack) {
    looks_.send(std::move(look));
  } else {
    sleep.since = seen.time;
    sleep.has_sent_stack = send_with_stack(look, *holder, wait);
    if (!sleep.has_sent_stack) {
      // Nothing shows where it was, and its own samples would show the wrong place.
      look.header.state = ThreadState::Runnable;
      looks_.send(std::move(look));
      return;
    }
  }
  sleep.plan_next_look(host_, seen.time);
  lock.awaited = lock_wait_of(seen.futex);
}

void Holders::follow(const WatchedThread& waiter, const Round& round) {
  if (waiter.state != ThreadState::Asleep) return;
  const bool is_new_wait = waiter.sleep.since >= round.start;
  for (wire::LockWait wait = waiter.awaited; wait.kind != wire::LockKind::None;) {
    Lock& lock = locks_[wait.lock];
    const bool was_followed = std::exchange(lock.followed_in, round.start) == round.start;
    const bool is_due =
        lock.looked_in != round.start && (is_new_wait || round.start >= lock.sleep.next_look_at);
    if (was_followed && !is_due) return;
    if (is_due) {
      look_at(lock, wait, round);
    } else if (lock.holder != 0) {
      threads_.keep(lock.holder, round);
    }
    wait = lock.awaited;
  }
}

void Holders::ask_for_samples(const wire::LockWait& wait, uint32_t holder) {
  auto* asked = std::ranges::find(asked_, wait.lock, &Asked::lock);
  if (asked == asked_.end()) asked = std::ranges::min_element(asked_, {}, &Asked::time_ns);
  const auto place = static_cast<uint32_t>(asked - asked_.begin());
  wire::AwaitedLocks& shared = host_.header().awaited_locks;
  wire::AwaitedLock& entry = shared.entries[place];
  if (asked->lock != wait.lock) entry.lock.store(0);
  entry.address_of_owner.store(address_of_owner(wait));
  entry.holder.store(holder);
  entry.lock.store(wait.lock);
  *asked = {wait.lock, base::now_ns()};
  shared.count.store(asked_count_ = std::max(asked_count_, place + 1));
}

void Holders::end_round(const Round& round) {
  absl::erase_if(locks_, [&](const auto& entry) { return entry.second.followed_in != round.start; });
  if (asked_count_ == 0) return;
  wire::AwaitedLocks& shared = host_.header().awaited_locks;
  const uint64_t now_ns = base::now_ns();
  for (uint32_t place = 0, count = std::exchange(asked_count_, 0); place < count; ++place) {
    if (now_ns - asked_[place].time_ns < base::kSecond) {
      asked_count_ = place + 1;
    } else {
      asked_[place] = {};
      shared.entries[place].lock.store(0);
    }
  }
  shared.count.store(asked_count_);
}

}  // namespace nexus::collector
