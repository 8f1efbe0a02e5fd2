// Where in their pages the arrays start that every call uses. A CPU holds a load back behind any recent store to the
// same place in another page, and a thread's state starts its page. That would add a third to an untimed call.
#pragma once

#include <cstddef>

#include "probe/system/system.h"

namespace nexus::probe {

constexpr size_t kScopesOffset = 0x100;
constexpr size_t kTraceScopesOffset = 0x400;
constexpr size_t kTableOffset = 0x800;

// Null if there is no memory. It is never freed.
template <class Item>
Item* map_array(size_t count, size_t offset) {
  auto* const page = static_cast<char*>(sys::map(offset + (count * sizeof(Item))));
  return page != nullptr ? reinterpret_cast<Item*>(page + offset) : nullptr;
}

}  // namespace nexus::probe
