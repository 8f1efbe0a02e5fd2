// What has happened to a sampled block. Events come in the order in which they happened.
#pragma once

#include <cstdint>

#include "collector/sample.h"
#include "wire/heap.h"

namespace nexus::collector {

struct HeapEvent : wire::HeapEvent {
  Context context;  // of an allocation; it has only the scopes that want memory, and a window's may have none
};

}  // namespace nexus::collector
