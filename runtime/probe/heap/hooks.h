// The functions that take the place of the allocator's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace nexus::probe {

struct Hook {
  enum class Kind : uint8_t { Allocates, Frees, New, Delete };

  const char* symbol;
  Kind kind;
  void** original;  // must be set before the hook can be called
  void* hook;
  // For the C++ library's operators: one that calls the allocator itself. Through the library, a new would be counted
  // twice, and a delete would take two more jumps.
  void* direct_hook = nullptr;
};

constexpr size_t kHookCount = 36;
// The first two are for malloc and free.
std::array<Hook, kHookCount> all_hooks();

}  // namespace nexus::probe
