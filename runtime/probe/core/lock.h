#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>

#include "probe/core/futex.h"
#include "probe/core/system.h"
#include "probe/core/thread.h"

// ThreadSanitizer sees the probe's string functions, and so must be told of its lock.
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak]] void __tsan_release(void* address);

namespace nexus::probe {

inline void lock(std::atomic<uint32_t>& word) {
  while (!acquire(word, sys::kSecond)) {
  }
  if (__tsan_acquire != nullptr) __tsan_acquire(&word);
}

inline void unlock(std::atomic<uint32_t>& word) {
  if (__tsan_release != nullptr) __tsan_release(&word);
  release(word);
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

extern NEXUS_THREAD_LOCAL bool is_setting_up;
// The signals that the thread had blocked before its outermost SettingUp.
extern NEXUS_THREAD_LOCAL uint64_t callers_signal_mask;

// Surrounds all work that takes Process::lock or calls libc. No signal handler runs meanwhile, errno is kept,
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

}  // namespace nexus::probe
