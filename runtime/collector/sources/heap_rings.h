// Reads the rings of heap events, and puts the events in order; wire/heap.h has the rule.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "collector/process/host.h"
#include "collector/sources/source.h"
#include "collector/unwind/raw_sample.h"

namespace nexus::collector {

class HeapRings {
 public:
  // Finishes the record of an allocation.
  using ContextOf = absl::FunctionRef<Context(const RawSample&)>;

  explicit HeapRings(Host& host) : host_(host) {}

  void read(ContextOf context_of, Batch& batch);

 private:
  void read_ring(Ring& ring, uint64_t end, ContextOf context_of, std::vector<HeapEvent>& events);

  Host& host_;
  RawSample raw_;
  uint64_t gap_before_ = 0;
  uint64_t lost_ = 0;
};

}  // namespace nexus::collector
