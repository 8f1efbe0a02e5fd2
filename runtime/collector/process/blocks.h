// The blocks that the probe has published in the shared memory, checked and listed by kind. wire/blocks.h has their layouts.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "collector/process/functions.h"
#include "collector/process/label_blocks.h"
#include "collector/process/shared_memory.h"
#include "wire/coroutine.h"
#include "wire/ring.h"

namespace nexus::collector {

struct Tally {
  Guarded<wire::Tally> shared;
  uint32_t slot;
  const Function* function;
  std::span<const uint64_t> spill;  // empty for a function that is not timed

  [[nodiscard]] uint64_t call_id(uint64_t start) const { return wire::call_id(function->info, slot, start); }
};

struct HeapTally {
  Guarded<wire::HeapTally> shared;
  const Function* function;
};

struct WorkTally {
  Guarded<wire::WorkTally> shared;
  const Function* function;
};

template <class Entry>
struct EntryTable {
  Guarded<Entry> shared;

  [[nodiscard]] std::span<Entry> entries() const { return {&*shared, shared.size / sizeof(Entry)}; }
};

struct Slot {
  Guarded<wire::ThreadSlot> shared;
  uint32_t number;
};

struct Ring {
  Guarded<wire::Ring> shared;
  wire::RingReader reader;
};

class Blocks {
 public:
  Blocks(SharedMemory& memory, Functions& functions)
      : labels(memory), memory_(memory), functions_(functions) {}

  // Learns of the blocks and functions published since the last call. The lists only grow.
  void read_new();
  std::vector<Tally> tallies;
  std::deque<Slot> slots;
  std::deque<Ring> sample_rings;
  std::deque<Ring> call_rings;
  std::deque<Ring> trace_rings;
  std::vector<HeapTally> heap_tallies;
  std::vector<WorkTally> work_tallies;
  std::deque<Ring> heap_rings;
  std::vector<EntryTable<wire::CoroutineCall>> coroutine_calls;
  std::vector<EntryTable<wire::CoroutineWait>> coroutine_waits;
  LabelBlocks labels;
  uint64_t earlier_cpu_ns = 0;  // Setup's, as it was when the first profiled function was published

  // The thread that has the slot with this number now, or 0.
  [[nodiscard]] uint32_t tid_in(uint32_t slot) const;
  // Tells a writer that may be waiting that there is room in its ring now.
  void announce_room(const Ring& ring) const;

 private:
  bool add_block(wire::Block& shared, const wire::Block& copy);
  [[nodiscard]] std::span<const uint64_t> spill_at(uint64_t offset) const;
  [[nodiscard]] const wire::Tally* find_tally(uint32_t slot, uint32_t function) const;
  bool add_function(wire::Block& shared, const wire::Block& copy);

  SharedMemory& memory_;
  Functions& functions_;
  uint64_t newest_block_ = 0;
  absl::flat_hash_map<uint32_t, const Slot*> slots_by_number_;
  absl::flat_hash_set<uint64_t> seen_blocks_;
};

std::string name_of(const wire::ThreadName& name);

}  // namespace nexus::collector
