#pragma once

#include <atomic>
#include <cstdint>

#include "probe/system/page_offsets.h"

namespace nexus::probe {

// Pointers by index. All zero is an empty table. One writer at a time; readers need no lock, since outgrown
// arrays are never freed.
template <class Item>
class Table {
 public:
  [[nodiscard]] Item* find(uint32_t index) const {
    return index < capacity_.load(std::memory_order_acquire) ? at(index) : nullptr;
  }
  // For an index that was set.
  [[nodiscard]] Item* at(uint32_t index) const {
    return items_.load(std::memory_order_acquire)[index].load(std::memory_order_acquire);
  }

  bool set(uint32_t index, Item* item) {
    const uint32_t capacity = capacity_.load(std::memory_order_relaxed);
    if (index >= capacity) {
      const uint32_t larger = (2 * index) | 511;
      auto* items = map_array<std::atomic<Item*>>(larger, kTableOffset);
      if (items == nullptr) return false;
      for (uint32_t i = 0; i < capacity; ++i) items[i].store(at(i), std::memory_order_relaxed);
      items_.store(items, std::memory_order_release);
      capacity_.store(larger, std::memory_order_release);
    }
    items_.load(std::memory_order_relaxed)[index].store(item, std::memory_order_release);
    return true;
  }

 private:
  std::atomic<std::atomic<Item*>*> items_;
  std::atomic<uint32_t> capacity_;
};

}  // namespace nexus::probe
