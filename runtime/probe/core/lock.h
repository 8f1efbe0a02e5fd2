// What keeps the probe's slow work safe: its locks, and the guard around all work that sets something up.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>

#include "probe/core/thread.h"
#include "probe/system/system.h"

// ThreadSanitizer sees the probe's string functions, and so must be told of its lock.
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak]] void __tsan_release(void* address);

namespace nexus::probe {

inline void lock(std::atomic<uint32_t>& word) {
  while (!sys::acquire(word, sys::kSecond)) {
  }
  if (__tsan_acquire != nullptr) __tsan_acquire(&word);
}

inline void unlock(std::atomic<uint32_t>& word) {
  if (__tsan_release != nullptr) __tsan_release(&word);
  sys::release(word);
}

class Locked {
 public:
  explicit Locked(std::atomic<uint32_t>& word) : lock_(word) { lock(word); }
  ~Locked() { unlock(lock_); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  std::atomic<uint32_t>& lock_;
};

inline NEXUS_THREAD_LOCAL bool is_setting_up = false;
// The signals that the thread had blocked before its outermost SettingUp.
inline NEXUS_THREAD_LOCAL uint64_t callers_signal_mask = 0;

// Surrounds all work that takes a ProcessLock or calls libc. No signal handler runs meanwhile, errno is kept,
// and annotated functions that libc calls back, such as a replaced malloc, are not recorded. Nor are allocations.
class SettingUp {
 public:
  SettingUp() : was_setting_up_(is_setting_up), errno_(errno) {
    if (!was_setting_up_) callers_signal_mask = blocked_.before();
    is_setting_up = true;
    current_thread->heap.interrupt();
  }
  ~SettingUp() {
    errno = errno_;
    is_setting_up = was_setting_up_;
  }
  SettingUp(const SettingUp&) = delete;
  SettingUp& operator=(const SettingUp&) = delete;

 private:
  sys::BlockedSignals blocked_;
  bool was_setting_up_;
  int errno_;
};

// The lock for setting things up. A sample never takes it.
//
// A child should not inherit half of a set-up. But a fork cannot hold the lock: the program's own fork handlers take
// locks too, and a first call may come under one of those. So each side only gives way to the other, a set-up for a
// limited time. What is set up takes effect with its last write, in case a fork does come between.
class ProcessLock {
 public:
  ProcessLock();
  ~ProcessLock();
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
};

// Returns once no other thread is setting anything up.
void begin_fork();
// In the parent and in the child.
void end_fork();

}  // namespace nexus::probe
