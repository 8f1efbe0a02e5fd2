// Where records come from. A source says what it saw, with raw readings, and leaves what that means to accounting.
#pragma once

#include <cstdint>

#include "collector/samples/batch.h"

namespace nexus::collector {

// What the session is doing as it asks.
struct Turn {
  uint64_t now_ns = 0;       // by CLOCK_MONOTONIC
  bool is_sampling = false;  // a source starts and stops with this
  bool flushes = false;      // someone waits for files that hold everything until now
  bool lists_open_calls = false;
  bool is_still = false;  // no thread has run for a while, so none has sent a record
};

class Source {
 public:
  virtual ~Source() = default;

  // Adds what is new since the last turn, in any order. It does not wait.
  virtual void read(const Turn& turn, Batch& batch) = 0;
};

}  // namespace nexus::collector
