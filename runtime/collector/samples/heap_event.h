// What has happened to a sampled block. Events come in the order in which they happened.
#pragma once

#include <cstdint>

#include "collector/samples/sample.h"
#include "wire/heap.h"

namespace nexus::collector {

struct HeapEvent : wire::HeapEvent {
  uint64_t number;
  Context context;  // of an allocation; in a window, it may have no scope that wants memory
};

}  // namespace nexus::collector
