// What every hooked allocation runs: it adds to the tallies of the thread's open calls, and to the bytes until the
// next sample. Calls themselves do nothing for it.
#pragma once

#include <cstddef>

#include "probe/core/thread.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {

// The function around a whole program, if it counts the allocations of all threads.
extern constinit std::atomic<const Function*> whole_program_function;

[[gnu::always_inline]] inline void count_in(wire::HeapTally& tally, size_t size) {
  ++tally.allocs;
  tally.bytes += size;
}

// For an allocation in at most one call that is not sampled. Returns false, and has done nothing, for any other.
[[gnu::always_inline]] inline bool note_quickly(size_t size) {
  Thread& thread = *current_thread;
  // The sentinel below the scopes has function 0.
  const Scope* const top = thread.top;
  if (top >= thread.heap.quick_end.load(std::memory_order_relaxed) || top->call == Scope::kClosed)
      [[unlikely]]
    return false;
  wire::HeapTally* tally = thread.heap.last_tally;
  if (tally->found_for != top->function) [[unlikely]] {
    tally = thread.heap.tallies.find(top->function);
    if (tally == nullptr) return false;
    tally->found_for = top->function;
    thread.heap.last_tally = tally;
  }
  if (!thread.heap.sampler.passes_over(size, tally->rate)) [[unlikely]]
    return false;
  count_in(*tally, size);
  return true;
}

void note_slowly(const void* block, size_t size, const wire::Registers& caller);

// For the function that the program has called. Returns `block`, which is null if the allocator has failed.
[[gnu::always_inline]] inline void* note_allocation(void* block, size_t size) {
  if (block != nullptr && !note_quickly(size)) [[unlikely]]
    note_slowly(block, size, callers_registers());
  return block;
}

}  // namespace nexus::probe
