// Hands out records of one size, without a lock. Their memory is never given back, so a stale pointer to one may be read.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/blocks.h"

namespace nexus::probe {

// The start of each record.
struct PoolItem {
  std::atomic<bool> is_held;
  uint32_t number;  // of its entry, if it has one
  // Its entry in the shared memory, or null. Until the entry's first word is 0 as well, the record is not handed out again.
  std::atomic<uint64_t>* entry;

  void release() { is_held.store(false, std::memory_order_release); }
  [[nodiscard]] bool is_free() const {
    return !is_held.load(std::memory_order_acquire) &&
           (entry == nullptr || entry->load(std::memory_order_acquire) == 0);
  }
};

struct PoolShape {
  size_t size;
  size_t entry_size = 0;
  wire::BlockKind kind = wire::BlockKind::Scratch;
};

// Only the thread of one slot takes records, and any thread gives them back. All zero is an empty pool.
class Pool {
 public:
  // Null if there is no more room. A record holds what its last user left, or zeros. It is not reentrant.
  PoolItem* take(const PoolShape& shape, uint32_t slot) {
    PoolItem* const item = take_from_chunk(shape.size);
    return item != nullptr ? item : take_further(shape, slot);
  }
  [[nodiscard]] bool holds_any() const;

 private:
  struct alignas(64) Chunk {
    Chunk* older;
    char* end;
    size_t item_size;

    [[nodiscard]] char* begin() { return reinterpret_cast<char*>(this + 1); }
  };

  PoolItem* take_from_chunk(size_t size) {
    while (next_ != end_) {
      auto* const item = reinterpret_cast<PoolItem*>(next_);
      next_ += size;
      if (!item->is_free()) continue;
      ++taken_in_lap_;
      item->is_held.store(true, std::memory_order_relaxed);
      return item;
    }
    return nullptr;
  }
  PoolItem* take_further(const PoolShape& shape, uint32_t slot);
  bool grow(const PoolShape& shape, uint32_t slot);

  Chunk* newest_;
  // The search for a free record goes round and round.
  Chunk* next_chunk_;
  char* next_;
  char* end_;
  uint32_t capacity_;
  uint32_t taken_in_lap_;
  uint32_t refusals_left_;
};

}  // namespace nexus::probe
