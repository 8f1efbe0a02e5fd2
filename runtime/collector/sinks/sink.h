// Where profiles go. A sink gets deltas and keeps its own sums, so it can take its time without holding anyone up:
// while it is busy, the next deltas just grow.
#pragma once

#include <functional>
#include <vector>

#include "collector/aggregate/delta.h"
#include "collector/symbols/frame.h"

namespace nexus::collector {

struct Delivery {
  std::vector<Delta> deltas;
  bool is_last = false;                           // the process is ending, and others may have its files now
  bool summarises = false;                        // each file gets its line on stderr
  std::function<void(bool all_arrived)> on_done;  // may be called on another thread
  std::vector<AnnotatedCode> new_code{};
};

class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual bool is_busy() const = 0;
  // Returns at once. It may be called only while the sink is not busy.
  virtual void deliver(Delivery delivery) = 0;
  // Returns once the sink is no longer busy.
  virtual void wait() = 0;
};

}  // namespace nexus::collector
