// Hooks for any function of any allocator, which a table drives. They cost a little more than those of hooks.h. In return
// the function may call other hooked ones, and only the program's own call counts.
#pragma once

#include <cstdint>

#include "probe/heap/allocator_names.h"

namespace nexus::probe {

struct GeneralHook {
  uint64_t function;  // 0 if the hook is free
  void* original;     // the code that does what the function did
  Usage usage;
  void* visit_blocks;            // for FreesHeap: mi_heap_visit_blocks
  const Elf64_Dyn* lasts_while;  // the module with this dynamic section is loaded; null for good

  // The address that the program calls in the function's place.
  [[nodiscard]] void* entry() const;
};

// These two run under the loader's lock. Null if all are in use.
GeneralHook* take_general_hook(const Module& module, const Definition& definition);
// Frees the hooks of the modules that have been unloaded.
void sweep_general_hooks();

// Whether a general hook further up this stack will count the allocation.
bool is_inside_allocator(uint64_t stack_pointer);

}  // namespace nexus::probe
