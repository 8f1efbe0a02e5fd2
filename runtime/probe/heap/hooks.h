// The quickest hooks, each made for one common function of the program's main allocator. That function must reach no other
// hook that allocates.
#pragma once

#include <optional>
#include <string_view>

namespace nexus::probe {

struct QuickHook {
  std::string_view symbol;
  void** original;  // must be set before the hook can be called
  void* hook;
  // For the C++ library's operators: one that calls the originals of malloc, posix_memalign and free itself. Through the
  // library, a new would be counted twice, and a delete would take two more jumps.
  void* direct_hook = nullptr;
};

std::optional<QuickHook> find_quick_hook(std::string_view symbol);

}  // namespace nexus::probe
