// Matches the threads that wait on an address with those that wake it. A waker lists its wake before it makes it, and a
// waiter that was woken takes one from the list. Lock-free, and safe in signal handlers.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace nexus::probe {

// What is waited on. A wake reaches a waiter if they have a bit in common.
struct WaitKey {
  uint64_t address;
  uint32_t bits = UINT32_MAX;
};

struct Waker {
  uint32_t tid = 0;  // 0 if it is not known
  uint64_t time = 0;
};

// The latest wakes of the addresses that share this list. All zero is empty.
class alignas(64) WakeList {
 public:
  static constexpr uint32_t kAll = UINT32_MAX;

  [[nodiscard]] bool has_waiters() const { return waiters_in(waiters_.load(std::memory_order_relaxed)) != 0; }
  // The number that the next wake will have.
  [[nodiscard]] uint32_t next() const { return next_.load(); }
  // Whether some wake since the one with this number is no longer listed.
  [[nodiscard]] bool has_lost(uint32_t first) const { return next() - first > kCapacity; }

  // Returns next(). A waiter that never leaves, as after a cancellation, only makes later wakes cost more.
  uint32_t arrive() {
    waiters_.fetch_add(kArrival + 1);
    return next();
  }
  void leave() { waiters_.fetch_sub(1); }

  // Whether the last wake has reached all waiters of the key already. They only have not run yet.
  [[nodiscard]] bool are_all_woken(WaitKey key) const {
    const uint32_t number = next() - 1;
    const Entry& last = entries_[number % kCapacity];
    const State state = last.state.load();
    return state.number == number && state.reaches_all != 0 && last.address.load() == key.address &&
           last.bits.load() == key.bits && arrivals_at_last_.load() == waiters_.load() / kArrival;
  }

  // The wake is for at most `count` waiters.
  void add(WaitKey key, uint32_t count, Waker waker) {
    const uint64_t waiters = waiters_.load();
    const uint32_t number = next_.fetch_add(1);
    Entry& entry = entries_[number % kCapacity];
    if (const State old = entry.state.exchange({}); old.left != 0) {
      dropped_.store(old.number, std::memory_order_relaxed);
      dropped_address_.store(entry.address.load(), std::memory_order_release);
    }
    arrivals_at_last_.store(static_cast<uint32_t>(waiters / kArrival), std::memory_order_relaxed);
    entry.address.store(key.address, std::memory_order_relaxed);
    entry.bits.store(key.bits, std::memory_order_relaxed);
    entry.tid.store(waker.tid, std::memory_order_relaxed);
    entry.time.store(waker.time, std::memory_order_relaxed);
    const auto left = static_cast<uint16_t>(std::min({count, waiters_in(waiters), uint32_t{UINT16_MAX}}));
    entry.state.store({number, left, static_cast<uint8_t>(count >= waiters_in(waiters)), 0},
                      std::memory_order_release);
  }

  // The listed wakes of the key have turned out to reach nobody.
  void withdraw(WaitKey key) {
    for_each_wake(key, next() - kCapacity, [](Entry& entry, State state) {
      change(entry, state.number, [](State& each) { each = {each.number, 0, 0, 0}; });
      return true;
    });
  }

  // For a waiter that has been woken. `first` is what arrive() has returned.
  //
  // The first wake that reached all waiters has woken this one, unless there is an earlier one for only some. Nothing tells
  // which waiter such a wake has reached, so it counts only if all that are not yet taken come from one thread.
  Waker take(WaitKey key, uint32_t first) {
    Entry* chosen = nullptr;
    State state{};
    bool has_rivals = false;
    for_each_wake(key, first, [&](Entry& entry, State its) {
      has_rivals |= chosen != nullptr && chosen->tid.load() != entry.tid.load();
      if (chosen == nullptr || its.reaches_all == 0) {
        chosen = &entry;
        state = its;
      }
      return its.reaches_all == 0;
    });
    if (chosen == nullptr) return {};
    const Waker waker{chosen->tid.load(), chosen->time.load()};
    const bool is_sure = state.is_doubtful == 0 && !has_rivals && !has_dropped(key, first);
    const bool is_taken = change(*chosen, state.number, [](State& each) { --each.left; });
    if (has_rivals) doubt_all(key, first);
    return is_sure && is_taken ? waker : Waker{};
  }

  // The first wake of the key since the number `first`, for a waiter that has not arrived and only polls.
  [[nodiscard]] Waker find(WaitKey key, uint32_t first) const {
    for (uint32_t number = first; !has_lost(first) && number != next(); ++number) {
      const Entry& entry = entries_[number % kCapacity];
      if (entry.state.load().number == number && entry.address.load() == key.address)
        return {entry.tid.load(), entry.time.load()};
    }
    return {};
  }

 private:
  static constexpr uint32_t kCapacity = 8;
  static constexpr uint64_t kArrival = uint64_t{1} << 32;

  struct alignas(8) State {
    uint32_t number;
    uint16_t left;  // how many waiters may still take it
    uint8_t reaches_all;
    uint8_t is_doubtful;
  };
  struct Entry {
    std::atomic<State> state;  // all zero while the rest is being written
    std::atomic<uint64_t> address;
    std::atomic<uint64_t> time;
    std::atomic<uint32_t> tid;
    std::atomic<uint32_t> bits;
  };

  static uint32_t waiters_in(uint64_t word) { return static_cast<uint32_t>(word); }

  // Returns false if the wake has been taken or replaced meanwhile.
  template <class Change>
  static bool change(Entry& entry, uint32_t number, Change apply) {
    for (State state = entry.state.load(); state.number == number && state.left != 0;) {
      State changed = state;
      apply(changed);
      if (entry.state.compare_exchange_weak(state, changed)) return true;
    }
    return false;
  }

  // Visits the wakes that a waiter could take, the oldest first, for as long as `visit` returns true.
  template <class Visit>
  void for_each_wake(WaitKey key, uint32_t first, Visit visit) {
    const uint32_t end = next();
    for (uint32_t number = end - std::min(end - first, kCapacity); number != end; ++number) {
      Entry& entry = entries_[number % kCapacity];
      const State state = entry.state.load();
      if (state.number == number && state.left != 0 && entry.address.load() == key.address &&
          (entry.bits.load() & key.bits) != 0 && !visit(entry, state))
        return;
    }
  }

  void doubt_all(WaitKey key, uint32_t first) {
    for_each_wake(key, first, [](Entry& entry, State state) {
      if (state.reaches_all == 0) change(entry, state.number, [](State& each) { each.is_doubtful = 1; });
      return state.reaches_all == 0;
    });
  }

  // Whether a wake that the waiter could have taken has had to make room.
  [[nodiscard]] bool has_dropped(WaitKey key, uint32_t first) const {
    return dropped_address_.load() == key.address && dropped_.load() - first < next() - first;
  }

  std::atomic<uint64_t> waiters_;  // the upper half counts all that have ever arrived
  std::atomic<uint32_t> next_;
  std::atomic<uint32_t> arrivals_at_last_;
  std::atomic<uint64_t> dropped_address_;
  std::atomic<uint32_t> dropped_;
  alignas(64) Entry entries_[kCapacity];
};

}  // namespace nexus::probe
