// The shared memory and the collector at its other end.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "probe/core/process.h"
#include "wire/ring.h"

namespace nexus::probe {

// Starts this process's collector, if it has none yet. False, after one warning, if that cannot be done.
// Under Process::lock.
bool start_session();
// Under Yama a process may see where another sleeps only with that one's leave. A process can give it to one other, so it
// does so only if the collector needs it.
void let_collector_see_sleeps();

// Follows one wait for the collector.
class Patience {
 public:
  static constexpr uint64_t kSlice = 20 * sys::kMillisecond;

  // A collector that cannot finish a request may still be making room in rings.
  enum class For : uint8_t { Request, Room };
  explicit Patience(For purpose) : purpose_(purpose) {}

  // Ask before each slice of waiting. False, after one warning, once the collector is dead or stuck.
  bool lasts();

 private:
  bool give_up(std::string_view why, std::string_view detail = {});

  For purpose_;
  uint32_t progress_ = 0;
  uint64_t progress_at_ns_ = 0;
};

// Waits until the ring has room for so many words. False if the collector will not make any.
bool await_room(const wire::RingWriter& ring, size_t words);

// Returns whether the collector did it.
bool request(wire::Request wire::Header::* what);

}  // namespace nexus::probe
