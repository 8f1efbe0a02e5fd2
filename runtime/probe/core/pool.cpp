#include "probe/core/pool.h"

#include <algorithm>
#include <utility>

#include "probe/core/process.h"
#include "probe/core/shared_memory.h"
#include "probe/system/system.h"

namespace nexus::probe {
namespace {

constexpr uint32_t kFewestItems = 32;
constexpr uint32_t kMostItems = 1 << 20;

NEXUS_PER_PROCESS PerProcess<std::atomic<uint32_t>> numbered_items;

}  // namespace

bool Pool::grow(const PoolShape& shape, uint32_t slot) {
  if (capacity_ >= kMostItems) return false;
  const sys::BlockedSignals blocked;
  const uint32_t count = std::max(capacity_, kFewestItems);
  const size_t bytes = sizeof(Chunk) + (count * shape.size);
  auto* chunk = static_cast<Chunk*>(sys::map(bytes));
  if (chunk == nullptr) return false;
  wire::Block* block = nullptr;
  if (shape.entry_size != 0) block = allocate_block(shape.kind, count * shape.entry_size, slot);
  if (shape.entry_size != 0 && block == nullptr) {
    sys::call(SYS_munmap, chunk, bytes);
    return false;
  }
  *chunk = {newest_, chunk->begin() + (count * shape.size), shape.size};
  newest_ = chunk;
  capacity_ += count;
  if (block == nullptr) return true;

  const uint32_t first = numbered_items->fetch_add(count) + 1;
  for (uint32_t i = 0; i < count; ++i) {
    auto& item = *reinterpret_cast<PoolItem*>(chunk->begin() + (i * shape.size));
    item.number = first + i;
    item.entry = reinterpret_cast<std::atomic<uint64_t>*>(block->payload<char>() + (i * shape.entry_size));
  }
  publish_block(*block);
  // The collector may have entries to free.
  ring_doorbell();
  return true;
}

// The pool doubles when a lap has found less than a quarter of it free, so a record takes a few steps on average.
[[gnu::noinline]] PoolItem* Pool::take_further(const PoolShape& shape, uint32_t slot) {
  while (refusals_left_ == 0) {
    if (next_chunk_ == nullptr) {
      const bool is_crowded = std::exchange(taken_in_lap_, 0) * 4 <= capacity_;
      if (is_crowded && !grow(shape, slot)) refusals_left_ = std::max(capacity_ / 4, kFewestItems);
      next_chunk_ = newest_;
      continue;
    }
    next_ = next_chunk_->begin();
    end_ = next_chunk_->end;
    next_chunk_ = next_chunk_->older;
    if (PoolItem* const item = take_from_chunk(shape.size)) return item;
  }
  --refusals_left_;
  return nullptr;
}

bool Pool::holds_any() const {
  for (Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->older) {
    for (const char* item = chunk->begin(); item != chunk->end; item += chunk->item_size) {
      if (reinterpret_cast<const PoolItem*>(item)->is_held.load(std::memory_order_relaxed)) return true;
    }
  }
  return false;
}

}  // namespace nexus::probe
