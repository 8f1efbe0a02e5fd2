#include "collector/watcher/holders.h"

#include <algorithm>
#include <tuple>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

using wire::ThreadState;

wire::LockWait awaited_by(const TaskState& seen) { return lock_wait_of(seen.futex, seen.registers.sp); }

// `holder` is null if no thread of the process is that.
RawSample make_look(uint64_t lock, const WatchedThread* holder, HoldNews news, const Round& round) {
  RawSample look = holder != nullptr ? Looks::make(wire::RecordKind::HolderLook, holder->task) : RawSample{};
  look.header.kind = wire::RecordKind::HolderLook;
  look.header.held_lock = lock;
  // All looks of a round have its time, so that this one comes before those at the waiters.
  look.header.time = round.start;
  look.hold = news;
  look.hold.has_woken = holder != nullptr && holder->task.latest().has_woken;
  return look;
}

}  // namespace

std::optional<Ownership> Holders::read_ownership(const Lock& lock) const {
  // Nothing tells which mutex the kernel has refused, so its waiter counts as a cycle of one.
  if (lock.wait.kind == wire::LockKind::Refused) return Ownership{lock.waiter};
  LockWords words{};
  if (!memory_.read_all(lock.wait.lock, std::span(&words, 1))) return std::nullopt;
  return ownership_in(words, lock.wait.kind);
}

bool Holders::is_held_as_before(const Lock& lock) const {
  return read_ownership(lock).value_or(Ownership()).owner == lock.ownership.owner;
}

Holders::OwnWait Holders::read_own_wait(const TaskState& seen) const {
  OwnWait wait{seen.progress, seen.registers.sp, {}, UINT64_MAX};
  std::ignore = memory_.read_all(wait.stack_pointer, std::span<uint64_t>(wait.stack_top));
  timespec deadline{};
  if (seen.futex.timeout != 0 && memory_.read_all(seen.futex.timeout, std::span(&deadline, 1))) {
    const clockid_t clock =
        (seen.futex.operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    const uint64_t deadline_ns =
        (static_cast<uint64_t>(deadline.tv_sec) * base::kSecond) + static_cast<uint64_t>(deadline.tv_nsec);
    wait.deadline_ns = base::now_ns() + above(deadline_ns, base::read_clock(clock));
  }
  return wait;
}

// Such a wait ends before its deadline only if another thread unlocks the mutex.
HoldFate Holders::fate_of_own_wait(Lock& lock, uint32_t owner, const Round& round) {
  const std::optional<OwnWait> wait = std::exchange(lock.own_wait, std::nullopt);
  TaskReader& task = threads_.keep(lock.ownership.owner, round).task;
  if (!wait || base::now_ns() >= wait->deadline_ns) return HoldFate::Unknown;
  if (owner != task.tid()) return HoldFate::HandedOver;
  if (!task.update()) return HoldFate::Unknown;
  const TaskState& seen = task.latest();
  if (seen.progress != wait->progress) {
    StackTop top{};
    if (memory_.read_all(wait->stack_pointer, std::span<uint64_t>(top)) && top != wait->stack_top)
      return HoldFate::HandedOver;
    // Either a signal has interrupted the wait, or this is the next one of a loop.
    if (seen.state == ThreadState::Asleep && awaited_by(seen).lock == lock.wait.lock)
      return HoldFate::Doubtful;
  }
  lock.own_wait = wait;
  return HoldFate::Unknown;
}

HoldFate Holders::fate_of_hold(Lock& lock, const std::optional<Ownership>& now, const Round& round) {
  if (!now) lock.own_wait.reset();
  if (!now || lock.ownership.owner == 0) return HoldFate::Unknown;
  if (lock.own_wait) return fate_of_own_wait(lock, now->owner, round);
  if (now->owner == lock.ownership.owner) return HoldFate::Unknown;
  if (!lock.ownership.anyone_may_unlock) return HoldFate::Released;
  // A thread that has ended, or has slept all along, has not unlocked it.
  if (lock.has_owner_ended) return HoldFate::HandedOver;
  if (!lock.sleep.has_sent_stack || lock.sleep.progress.arrivals == 0) return HoldFate::Released;
  TaskReader& task = threads_.keep(lock.ownership.owner, round).task;
  const bool has_slept = task.update() && task.latest().state == ThreadState::Asleep &&
                         task.latest().progress == lock.sleep.progress;
  return has_slept ? HoldFate::HandedOver : HoldFate::Released;
}

bool Holders::send_with_stack(RawSample look, WatchedThread& holder, const Lock& lock) {
  looks_.add_stack(look, holder.task, holder.slot, calls_.read_own_calls(holder.slot));
  look.header.awaited = awaited_by(holder.task.latest());
  // The thread may have let go of the lock before it fell asleep.
  return is_held_as_before(lock) && !holder.task.has_moved() && looks_.send(std::move(look));
}

void Holders::look_at_sleeper(Lock& lock, RawSample look, WatchedThread& holder) {
  const TaskState& seen = holder.task.latest();
  Sleep& sleep = lock.sleep;
  if (std::exchange(sleep.progress, seen.progress) == seen.progress && sleep.has_sent_stack) {
    looks_.send(std::move(look));
  } else {
    sleep.since = seen.time;
    sleep.has_sent_stack = send_with_stack(look, holder, lock);
    if (!sleep.has_sent_stack) {
      // It has woken already, or else it was still running as its lock was read.
      look.header.state = is_held_as_before(lock) ? ThreadState::Runnable : ThreadState::Running;
      looks_.send(std::move(look));
      return;
    }
    if (lock.ownership.anyone_may_unlock && awaited_by(seen).lock == lock.wait.lock)
      lock.own_wait = read_own_wait(seen);
  }
  sleep.plan_next_look(host_, seen.time);
  lock.awaited = awaited_by(seen);
}

void Holders::look_at(Lock& lock, const Round& round) {
  const std::optional<Ownership> read = read_ownership(lock);
  const HoldFate fate = fate_of_hold(lock, read, round);
  const Ownership now = read.value_or(Ownership());
  WatchedThread* holder = now.owner != 0 ? &threads_.keep(now.owner, round) : nullptr;
  if (holder != nullptr && !holder->task.update()) holder = nullptr;
  RawSample look = make_look(lock.wait.lock, holder, {fate, now.anyone_may_unlock}, round);

  const bool is_asleep = holder != nullptr && look.header.state == ThreadState::Asleep;
  if (std::exchange(lock.ownership, now).owner != now.owner || !is_asleep) lock.sleep = {};
  lock.looked_in = round.start;
  lock.awaited = {};
  // A thread that has ended since the lock was read may have unlocked it first, unless an earlier look found it gone.
  lock.has_owner_ended =
      holder == nullptr && now.owner == lock.last_met && (lock.has_owner_ended || is_held_as_before(lock));
  if (holder != nullptr) lock.last_met = now.owner;
  if (is_asleep) return look_at_sleeper(lock, std::move(look), *holder);
  if (holder != nullptr && lock.wait.kind != wire::LockKind::Refused) ask_for_samples(lock.wait, now.owner);
  looks_.send(std::move(look));
}

void Holders::follow(const WatchedThread& waiter, const Round& round) {
  if (waiter.state != ThreadState::Asleep) return;
  const bool is_new_wait = waiter.sleep.since >= round.start;
  uint32_t tid = waiter.task.tid();
  for (wire::LockWait wait = waiter.awaited; wait.kind != wire::LockKind::None;) {
    Lock& lock = locks_[wait.lock];
    lock.wait = wait;
    lock.waiter = tid;
    const bool was_followed = std::exchange(lock.followed_in, round.start) == round.start;
    const bool is_due =
        lock.looked_in != round.start && (is_new_wait || round.start >= lock.sleep.next_look_at);
    if (was_followed && !is_due) return;
    if (is_due) {
      look_at(lock, round);
    } else if (lock.ownership.owner != 0) {
      threads_.keep(lock.ownership.owner, round);
    }
    wait = lock.awaited;
    tid = lock.ownership.owner;
  }
}

void Holders::add_running(std::vector<uint32_t>& tids) const {
  for (const auto& [address, lock] : locks_) {
    if (lock.ownership.owner != 0 && !lock.sleep.has_sent_stack) tids.push_back(lock.ownership.owner);
  }
}

void Holders::take_last_look(Lock& lock, const Round& round) {
  const HoldFate fate = fate_of_hold(lock, read_ownership(lock), round);
  if (fate != HoldFate::Unknown) looks_.send(make_look(lock.wait.lock, nullptr, {fate}, round));
}

void Holders::ask_for_samples(const wire::LockWait& wait, uint32_t holder) {
  auto* asked = std::ranges::find(asked_, wait.lock, &Asked::lock);
  if (asked == asked_.end()) asked = std::ranges::min_element(asked_, {}, &Asked::time_ns);
  const auto place = static_cast<uint32_t>(asked - asked_.begin());
  wire::AwaitedLocks& shared = host_.memory.header().awaited_locks;
  wire::AwaitedLock& entry = shared.entries[place];
  if (asked->lock != wait.lock) entry.lock.store(0);
  entry.address_of_owner.store(address_of_owner(wait));
  entry.holder.store(holder);
  entry.lock.store(wait.lock);
  *asked = {wait.lock, base::now_ns()};
  shared.count.store(asked_count_ = std::max(asked_count_, place + 1));
}

void Holders::end_round(const Round& round) {
  absl::erase_if(locks_, [&](auto& entry) {
    Lock& lock = entry.second;
    if (lock.followed_in == round.start) return false;
    take_last_look(lock, round);
    return !lock.own_wait;
  });
  if (asked_count_ == 0) return;
  wire::AwaitedLocks& shared = host_.memory.header().awaited_locks;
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
