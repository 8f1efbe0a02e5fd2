// What the hooks on the allocator keep for each output file and for each thread.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/core/byte_sampler.h"
#include "probe/system/table.h"
#include "wire/heap.h"

namespace nexus::probe {

// How finely a file's allocations are sampled. It lives forever.
struct HeapFile {
  std::atomic<uint64_t> rate;
  std::atomic<uint64_t> bytes;          // that its samples stand for
  std::atomic<uint64_t> busy_until_ns;  // when the collector would be done with its samples, at a fixed pace
  uint64_t interval;                    // as the user has chosen it, or 0 if it grows with the bytes
  uint32_t generation;                  // the Program::generation in which it began
  bool is_listed;                       // among the files that want the allocations of all threads
  HeapFile* next_listed;
};

struct Scope;

// A thread's state for allocations. It belongs to the slot, and serves one thread after another.
struct HeapState {
  // Sends the thread's next allocation down the slow path. Any thread may do so.
  void interrupt() { quick_end.store(nullptr, std::memory_order_relaxed); }

  // The quick path serves while the thread's top scope is below this.
  std::atomic<const Scope*> quick_end;
  // By function, and at 0 for outside every call. Their rates include `outside_rate`.
  Table<wire::HeapTally> tallies;
  // The tally that was last looked up. With a lookup before each addition, the CPU would delay the loads that follow.
  wire::HeapTally* last_tally;
  ByteSampler sampler;

  uint64_t epoch;         // while this is not heap_epoch, the rates are out of date
  uint64_t outside_rate;  // for the calls that are open on other threads
  ByteSampler thinner;    // drops samples where `sampler` was finer than any file wants
  uint64_t wanted_rate;   // what `outside_rate` would best have been for the last sample
  uint64_t allocations;
  uint64_t named_at;          // a count, at which the thread's name was read
  wire::HeapTally uncounted;  // stands in for the functions that have no tally
};

}  // namespace nexus::probe
