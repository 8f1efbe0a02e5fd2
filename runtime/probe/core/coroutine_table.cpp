#include "probe/core/coroutine_table.h"

#include <algorithm>
#include <span>
#include <utility>

#include "probe/core/process.h"
#include "probe/core/shared_memory.h"
#include "probe/system/system.h"

namespace nexus::probe {
namespace {

constexpr size_t kFewestEntries = 64;
constexpr size_t kMostEntries = size_t{1} << 20;

bool is_free(const CoroutineLink& link) {
  return !link.is_held.load(std::memory_order_acquire) &&
         link.entry->call.load(std::memory_order_acquire) == 0;
}

}  // namespace

bool CoroutineTable::grow(uint32_t slot) {
  if (capacity_ >= kMostEntries) return false;
  const sys::BlockedSignals blocked;
  const size_t size = std::max(capacity_, kFewestEntries);
  const size_t bytes = sizeof(Chunk) + (size * sizeof(CoroutineLink));
  auto* chunk = static_cast<Chunk*>(sys::map(bytes));
  if (chunk == nullptr) return false;
  wire::Block* block = allocate_block(wire::BlockKind::Coroutines, size * sizeof(wire::CoroutineEntry), slot);
  if (block == nullptr) {
    sys::call(SYS_munmap, chunk, bytes);
    return false;
  }
  *chunk = {newest_, size};
  for (size_t i = 0; i < size; ++i) chunk->links()[i].entry = block->payload<wire::CoroutineEntry>() + i;
  publish_block(*block);
  newest_ = chunk;
  capacity_ += size;
  // The collector may have entries to free.
  ring_doorbell();
  return true;
}

// The table doubles when a lap has found less than a quarter of it free, so an entry takes a few steps on average.
bool CoroutineTable::start_lap(uint32_t slot) {
  const bool is_crowded = std::exchange(taken_in_lap_, 0) * 4 <= capacity_;
  const bool has_room = !is_crowded || grow(slot);
  chunk_ = newest_;
  return has_room;
}

CoroutineLink* CoroutineTable::take(uint32_t slot) {
  while (refusals_left_ == 0) {
    if (chunk_ == nullptr) {
      if (!start_lap(slot)) refusals_left_ = std::max(capacity_ / 4, kFewestEntries);
    } else if (index_ == chunk_->size) {
      chunk_ = chunk_->older;
      index_ = 0;
    } else if (CoroutineLink& link = chunk_->links()[index_++]; is_free(link)) {
      ++taken_in_lap_;
      link.is_held.store(true, std::memory_order_relaxed);
      return &link;
    }
  }
  --refusals_left_;
  return nullptr;
}

bool CoroutineTable::holds_any() const {
  const auto is_held = [](const CoroutineLink& link) { return link.is_held.load(std::memory_order_relaxed); };
  for (Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->older) {
    if (std::ranges::any_of(std::span(chunk->links(), chunk->size), is_held)) return true;
  }
  return false;
}

}  // namespace nexus::probe
