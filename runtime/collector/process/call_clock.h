// The clock with which the probe times calls. Its readings are "counts": of the CPU's counter, or else nanoseconds.
#pragma once

#include <algorithm>

#include "base/system.h"
#include "wire/counter.h"
#include "wire/header.h"

namespace nexus::collector {

inline bool is_emulated(const wire::Setup& setup) { return setup.machine != wire::kMachine; }

class CallClock {
 public:
  explicit CallClock(const wire::Setup& setup) : setup_(setup) {}

  [[nodiscard]] uint64_t now() const { return stopped_at_ != 0 ? stopped_at_ : read(); }
  // Records and samples have their times by this.
  [[nodiscard]] uint64_t now_ns() const { return to_ns(now()); }
  [[nodiscard]] uint64_t to_ns(uint64_t counts) const {
    return static_cast<uint64_t>(std::min(static_cast<double>(counts) * setup_.ns_per_count, 4e18));
  }
  [[nodiscard]] uint64_t to_counts(uint64_t ns) const {
    return static_cast<uint64_t>(static_cast<double>(ns) / setup_.ns_per_count);
  }
  // What turns a time by this clock into one since the epoch. The wall clock steps and drifts, so a snapshot asks once.
  [[nodiscard]] int64_t epoch_offset_ns() const {
    // A delay between the two readings only ever lowers the difference.
    int64_t offset_ns = INT64_MIN;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const uint64_t wall_ns = base::read_clock(CLOCK_REALTIME);
      offset_ns = std::max(offset_ns, static_cast<int64_t>(wall_ns - to_ns(read())));
    }
    return offset_ns;
  }
  // Once the process has ended, its open calls grow no older.
  void stop() { stopped_at_ = now(); }

 private:
  [[nodiscard]] uint64_t read() const {
    if (setup_.counter == 0) return base::now_ns();
    if (!is_emulated(setup_)) return wire::read_counter();
    const double counts = static_cast<double>(base::now_ns() - setup_.origin_ns) / setup_.ns_per_count;
    return setup_.origin_count + static_cast<uint64_t>(std::min(counts, 1e18));
  }

  const wire::Setup& setup_;
  uint64_t stopped_at_ = 0;
};

}  // namespace nexus::collector
