// What the hooks keep for a file and for a thread.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/core/table.h"
#include "probe/heap/byte_sampler.h"
#include "wire/heap.h"

namespace nexus::probe {

// How finely a file's allocations are sampled. It lives forever.
struct HeapFile {
  std::atomic<uint64_t> rate;
  std::atomic<uint64_t> bytes;  // that its samples stand for
  uint64_t interval;            // as the user has chosen it, or 0 if it grows with the bytes
  uint32_t generation;          // of the process that those are of
  bool is_listed;               // as one that wants the allocations of threads outside its functions
  HeapFile* next_listed;
};

// It belongs to the slot, and serves one thread after another.
struct HeapState {
  uint64_t epoch;         // while this is not heap_epoch, the rest is out of date
  uint64_t outside_rate;  // for the calls that are open on other threads
  ByteSampler sampler;
  Table<wire::HeapTally> tallies;
  wire::HeapTally* whole_program;  // null unless that is profiled, and then every thread is inside it

  ByteSampler thinner;   // where `sampler` has been finer than any file wanted
  uint64_t wanted_rate;  // what `outside_rate` would best have been for the last sample
  uint64_t allocations;
  uint64_t named_at;          // a count, at which the thread's name was read
  wire::HeapTally uncounted;  // stands in for the functions that have no tally
};

}  // namespace nexus::probe
