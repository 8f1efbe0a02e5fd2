// What the probe tells of the heap: exact sums, and one ring of events for the whole process. So a block's free always
// follows its allocation, whichever threads they were on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nexus::wire {

// What one slot's threads have allocated inside one function. Only the slot's thread writes.
struct HeapTally {
  uint64_t allocs;
  uint64_t bytes;
  // These two are the probe's own. They lie here to share the cache line, and a wrong value can harm only the profile.
  uint64_t rate;
  uint64_t counted_as;
};

enum class HeapEventKind : uint8_t {
  Allocation,    // a record follows
  Free,          // of a sampled block, sent before the allocator gets it back
  Resize,        // the same by realloc, which may yet fail
  ResizeFailed,  // the block lives on
  Gap,           // frees have found no room, so any earlier block may be gone
};

struct HeapEvent {
  HeapEventKind kind;
  uint64_t address;
  uint64_t size;    // as it was asked for
  uint64_t weight;  // how many bytes the sample stands for; an empty block counts as one
};
constexpr size_t kHeapEventWords = sizeof(HeapEvent) / 8;

}  // namespace nexus::wire
