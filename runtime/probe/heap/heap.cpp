#include "probe/heap/heap.h"

#include "probe/core/process_lock.h"
#include "probe/heap/allocations.h"
#include "probe/heap/install.h"

namespace nexus::probe {

void watch_heap_for(Function& function) {
  if (function.heap == nullptr) return;
  const bool is_hooked = install_heap_hooks();
  const ProcessLock locked;
  if (function.published_in == program.generation) return;
  if (!is_hooked) {
    function.info.memory = 0;
    return;
  }
  // Only the scope around a whole program has no file of its own.
  if (function.file.empty() && function.info.all_threads != 0) whole_program_function.store(&function);
  start_heap_file(*function.heap, function.info.all_threads != 0);
}

bool open_heap_window() {
  if (!install_heap_hooks()) return false;
  const ProcessLock locked;
  process().heap_windows.fetch_add(1);
  heap_window.generation = 0;
  start_heap_file(heap_window, false);
  return true;
}

void close_heap_window() { process().heap_windows.fetch_sub(1); }

}  // namespace nexus::probe
