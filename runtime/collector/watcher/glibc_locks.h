// How glibc's locks wait, and where they keep their owner. Both are the same on x86-64 and aarch64.
//
// Other futexes can look like these, so the collector also checks the function that waits.
#pragma once

#include <linux/futex.h>

#include <cstddef>
#include <cstdint>

#include "wire/record.h"

namespace nexus::collector {

struct FutexCall {
  uint64_t address;
  uint32_t operation;
  uint32_t value;  // that the word must have for the thread to sleep
  bool has_timeout;
};

// The starts of pthread_mutex_t and pthread_rwlock_t.
union LockWords {
  struct {
    uint32_t word, recursions, owner, users, type;
  } mutex;
  struct {
    uint32_t readers, writers, phase_futex, writers_futex, unused[2], writer;
  } shared_mutex;
};

// The lock that the call would be a wait for, if any.
constexpr wire::LockWait lock_wait_of(const FutexCall& call) {
  constexpr uint32_t kContended = 2;
  constexpr uint32_t kWriterAndWaiters = 3;
  constexpr uint32_t kLockPi2 = 13;
  const uint32_t command = call.operation & static_cast<uint32_t>(FUTEX_CMD_MASK);
  const auto wait = [&](uint64_t lock, wire::LockKind kind) {
    return wire::LockWait{lock, kind, static_cast<uint8_t>(call.has_timeout)};
  };
  if (command == FUTEX_LOCK_PI || command == kLockPi2) return wait(call.address, wire::LockKind::OtherMutex);
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return {};
  // A robust mutex's word holds its owner's id.
  if (call.value == kContended || (call.value & FUTEX_WAITERS) != 0)
    return wait(call.address, command == FUTEX_WAIT ? wire::LockKind::Mutex : wire::LockKind::OtherMutex);
  // Readers and writers wait on the two halves of the lock's second eight bytes.
  if (call.value == kWriterAndWaiters && command == FUTEX_WAIT_BITSET)
    return wait((call.address & ~uint64_t{7}) - 8, wire::LockKind::SharedMutex);
  return {};
}

constexpr uint64_t address_of_owner(const wire::LockWait& wait) {
  return wait.lock + (wait.kind == wire::LockKind::SharedMutex ? offsetof(LockWords, shared_mutex.writer)
                                                               : offsetof(LockWords, mutex.owner));
}

// Returns 0 if no single thread holds the lock, or if the words are no such lock.
inline uint32_t owner_in(const LockWords& words, wire::LockKind kind) {
  constexpr uint32_t kTypeBits = 0x3f3;
  constexpr uint32_t kWriteLocked = 3;
  if (kind == wire::LockKind::SharedMutex) {
    const auto& lock = words.shared_mutex;
    const bool is_valid = lock.phase_futex <= 3 && lock.writers_futex <= 3 && lock.unused[0] == 0;
    return is_valid && (lock.readers & kWriteLocked) == kWriteLocked ? lock.writer : 0;
  }
  const auto& lock = words.mutex;
  return lock.word != 0 && lock.users != 0 && (lock.type & ~kTypeBits) == 0 ? lock.owner : 0;
}

}  // namespace nexus::collector
