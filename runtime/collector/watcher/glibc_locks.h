// How glibc's locks wait, and where they keep their owner. Both are the same on x86-64 and aarch64.
//
// Other futexes can look like these, so the collector also checks the function that waits.
#pragma once

#include <linux/futex.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "wire/record.h"

namespace nexus::collector {

struct FutexCall {
  uint64_t address;
  uint32_t operation;
  uint32_t value;    // that the word must have for the thread to sleep
  uint64_t timeout;  // its address, or 0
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
constexpr wire::LockWait lock_wait_of(const FutexCall& call, uint64_t stack_pointer) {
  constexpr uint32_t kBelowCeiling = (1 << 19) - 1;
  constexpr uint64_t kFramesOfGlibc = 512;
  constexpr uint32_t kContended = 2;
  constexpr uint32_t kWriterAndWaiters = 3;
  constexpr uint32_t kLockPi2 = 13;
  const uint32_t command = call.operation & static_cast<uint32_t>(FUTEX_CMD_MASK);
  const auto wait = [&](uint64_t lock, wire::LockKind kind) {
    return wire::LockWait{lock, kind, static_cast<uint8_t>(call.timeout != 0)};
  };
  if (command == FUTEX_LOCK_PI || command == kLockPi2) return wait(call.address, wire::LockKind::Mutex);
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return {};
  // A robust mutex's word holds its owner's id, and that of one which protects a priority holds the ceiling.
  if ((call.value & kBelowCeiling) == kContended || (call.value & FUTEX_WAITERS) != 0)
    return wait(call.address, command == FUTEX_WAIT ? wire::LockKind::Mutex : wire::LockKind::OtherMutex);
  // Readers and writers wait on the two halves of the lock's second eight bytes.
  if (call.value == kWriterAndWaiters && command == FUTEX_WAIT_BITSET)
    return wait((call.address & ~uint64_t{7}) - 8, wire::LockKind::SharedMutex);
  if (call.value == 0 && command == FUTEX_WAIT_BITSET && call.address - stack_pointer < kFramesOfGlibc)
    return wait(call.address, wire::LockKind::Refused);
  return {};
}

constexpr uint64_t address_of_owner(const wire::LockWait& wait) {
  return wait.lock + (wait.kind == wire::LockKind::SharedMutex ? offsetof(LockWords, shared_mutex.writer)
                                                               : offsetof(LockWords, mutex.owner));
}

struct Ownership {
  uint32_t owner = 0;  // 0 if no single thread holds the lock
  bool anyone_may_unlock = false;
};

// Absent if the words are no such lock, as when it has been freed.
inline std::optional<Ownership> ownership_in(const LockWords& words, wire::LockKind kind) {
  constexpr uint32_t kTypeBits = 0x3f3;
  constexpr uint32_t kRobustOrInheriting = 0x30;
  constexpr uint32_t kNormal = 0;
  constexpr uint32_t kAdaptive = 3;
  constexpr uint32_t kInconsistent = INT32_MAX;
  constexpr uint32_t kWriteLocked = 3;
  constexpr uint32_t kMostThreads = 1 << 22;
  if (kind == wire::LockKind::SharedMutex) {
    const auto& lock = words.shared_mutex;
    if (lock.phase_futex > 3 || lock.writers_futex > 3 || lock.unused[0] != 0) return std::nullopt;
    return Ownership{(lock.readers & kWriteLocked) == kWriteLocked ? lock.writer : 0};
  }
  const auto& lock = words.mutex;
  // A thread that has taken a robust mutex from a dead owner is only in its word, until it calls it consistent.
  const uint32_t owner = lock.owner == kInconsistent ? lock.word & FUTEX_TID_MASK : lock.owner;
  if ((lock.type & ~kTypeBits) != 0 || owner > kMostThreads || lock.users > kMostThreads) return std::nullopt;
  const uint32_t behaviour = lock.type & (kRobustOrInheriting | 3);
  return Ownership{lock.word != 0 && lock.users != 0 ? owner : 0,
                   behaviour == kNormal || behaviour == kAdaptive};
}

}  // namespace nexus::collector
