// Arrays that the probe maps for itself, since it must not call an allocator.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/system/system.h"

namespace nexus::probe {

// Where in their pages the arrays start that every call uses. A CPU holds a load back behind any recent store to the
// same place in another page, and a thread's state starts its page. That would add a third to an untimed call.
constexpr size_t kScopesOffset = 0x100;
constexpr size_t kTraceScopesOffset = 0x400;
constexpr size_t kTableOffset = 0x800;

// Null if there is no memory. It is never freed.
template <class Item>
Item* map_array(size_t count, size_t offset) {
  auto* const page = static_cast<char*>(sys::map(offset + (count * sizeof(Item))));
  return page != nullptr ? reinterpret_cast<Item*>(page + offset) : nullptr;
}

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
