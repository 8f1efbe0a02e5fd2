// Hands out the entries of shared memory through which the collector sees suspended coroutines; see wire/coroutine.h.
// Each thread's slot has one such table.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/coroutine.h"

namespace nexus::probe {

// What the probe keeps of an entry in its private memory.
struct CoroutineLink {
  wire::CoroutineEntry* entry;
  CoroutineLink* next;  // of the same call
  uint64_t address;     // as in the entry
  uint32_t generation;  // of the Program. A child of fork has no memory at `entry`.
  std::atomic<bool> is_held;
  // Only a call's first link has these.
  bool was_sampled;
  uint64_t resumed_at;
  CoroutineLink* waiting;  // the link of the co_await at which the call is now
};

// Only the slot's thread takes entries, and any thread gives them back. All zero is an empty table.
class CoroutineTable {
 public:
  // A link whose entry is free, or null if there is no more room. It is not reentrant.
  CoroutineLink* take(uint32_t slot);
  [[nodiscard]] bool holds_any() const;

 private:
  struct Chunk {
    Chunk* older;
    size_t size;

    [[nodiscard]] CoroutineLink* links() { return reinterpret_cast<CoroutineLink*>(this + 1); }
  };
  bool start_lap(uint32_t slot);
  bool grow(uint32_t slot);

  Chunk* newest_;
  size_t capacity_;
  // The search for a free entry goes round and round.
  Chunk* chunk_;
  size_t index_;
  size_t taken_in_lap_;
  size_t refusals_left_;
};

}  // namespace nexus::probe
