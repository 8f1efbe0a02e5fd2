// What the probe tells of the heap: exact sums, and the events of sampled blocks. Samples of work go the same way, since
// none of them may be dropped either.
//
// A thread puts an event into whichever heap ring no other is using, with a number from HeapOrder. A block's free is
// numbered after its allocation is in a ring, and the next allocation at its address after the free is. So a reader that
// notes the next number first, and then takes the events below it in order, never misses one that a later one depends on.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace nexus::wire {

// What one slot's threads have allocated inside one function. Only the slot's thread writes.
struct HeapTally {
  uint64_t allocs;
  // These three are the probe's own. They lie here to share the cache line, and a wrong value can harm only the profile.
  uint64_t rate;
  uint64_t counted_as;
  uint32_t found_for;
  uint64_t bytes;
};

struct HeapOrder {
  std::atomic<uint64_t> next;
  // A free was lost for lack of room before the event of this number; 0 if none was.
  std::atomic<uint64_t> gap_before;
  std::atomic<uint64_t> lost_allocations;
};

enum class HeapEventKind : uint8_t {
  Allocation,    // a record follows
  Free,          // of a sampled block, sent before the allocator gets it back
  Resize,        // the same by realloc, which may yet fail
  ResizeFailed,  // the block lives on
  Work,          // a record follows, which stands for `weight` units of work
  Gap,           // in no ring: frees were lost, so any earlier block may be gone
};

constexpr bool has_record(HeapEventKind kind) {
  return kind == HeapEventKind::Allocation || kind == HeapEventKind::Work;
}

struct HeapEvent {
  HeapEventKind kind;
  uint64_t address;
  uint64_t size;    // as it was asked for
  uint64_t weight;  // how many bytes the sample stands for; an empty block counts as one

  // In an event without a record, `weight` holds a number that no other living thread has.
  [[nodiscard]] uint64_t thread() const { return weight; }
};
// In a ring it is its number, and then a word for each field.
constexpr size_t kHeapEventWords = 5;

}  // namespace nexus::wire
