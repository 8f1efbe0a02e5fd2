// All that the sources have found in one turn of a session's loop.
#pragma once

#include "collector/samples/record.h"
#include "wire/heap.h"

namespace nexus::collector {

// What has happened to a sampled block of memory, or a sample of work.
struct HeapEvent : wire::HeapEvent {
  uint64_t number;
  Context context;  // of an allocation or of work
};

struct Batch {
  std::vector<Record> records;  // accounting turns these into samples
  Samples samples;              // these need no accounting
  std::vector<HeapEvent> heap;  // in the order in which they happened
  // The calls with slower_than that have ended slow, and if `has_open_calls` all that are open.
  std::vector<Call> calls;
  bool has_open_calls = false;
  uint64_t listed_at_ns = 0;  // no later than the listing of those
  uint64_t lost = 0;          // samples that a source had to drop
  uint64_t lost_calls = 0;    // slow calls whose records found no room
  std::vector<WaitEnd> wait_ends{};
};

}  // namespace nexus::collector
