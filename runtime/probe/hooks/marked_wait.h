// The probe's side of wire/waits.h: what the hooks do around a wait and before a wake. None of it touches errno.
#pragma once

#include "probe/core/thread.h"
#include "probe/cpu/periods.h"
#include "probe/hooks/wake_list.h"

namespace nexus::probe {

inline constinit WakeList wake_lists[256] = {};
inline WakeList& wake_list_of(uint64_t address) { return wake_lists[address * 0x9e37'79b9'7f4a'7c15 >> 56]; }

inline uint32_t own_tid() { return current_thread->tid != 0 ? current_thread->tid : sys::thread_id(); }

inline void list_wake(WaitKey key, uint32_t count) {
  wake_list_of(key.address).add(key, count, {own_tid(), count_in_handler()});
}

// Call it before a wake for at most `count` waiters, if the list of the address has any.
inline void note_wake(WaitKey key, uint32_t count) {
  if (follows_waits() && !wake_list_of(key.address).are_all_woken(key)) list_wake(key, count);
}

// The start for the mark of a wait that begins now. Until something follows waits, the clock may not be chosen yet.
inline uint64_t start_of_new_wait() {
  static NEXUS_THREAD_LOCAL uint16_t untimed_waits = 0;
  // The steps are large enough to stay apart as nanoseconds.
  return follows_waits() ? count_in_handler() : (uint64_t{++untimed_waits} + 1) << 10;
}

// Marks the calling thread's stack while it lasts.
class MarkedWait {
 public:
  explicit MarkedWait(uint64_t start) {
    mark_.start = start;
    mark_.check = wire::check_of_mark_at(reinterpret_cast<uint64_t>(&mark_));
  }
  ~MarkedWait() { mark_.check = 0; }
  MarkedWait(const MarkedWait&) = delete;
  MarkedWait& operator=(const MarkedWait&) = delete;

  // A waker without a time has ended the wait just now.
  void end(Waker waker) const {
    const uint64_t start = mark_.start;
    if (!follows_waits() || !shared().wait_ends.was_looked_at(start)) return;
    shared().wait_ends.push({own_tid(), waker.tid, start, waker.time != 0 ? waker.time : count_in_handler()});
  }

 private:
  volatile wire::WaitMark mark_;
};

// Counts the calling thread among the waiters of an address while it lasts.
class Waiter {
 public:
  explicit Waiter(WaitKey key) : key_(key), list_(wake_list_of(key.address)), first_(list_.arrive()) {}
  ~Waiter() { list_.leave(); }
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  Waker waker_if(bool was_woken) { return was_woken ? list_.take(key_, first_) : Waker{}; }

 private:
  WaitKey key_;
  WakeList& list_;
  uint32_t first_;
};

}  // namespace nexus::probe
