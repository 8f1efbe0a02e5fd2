// One call of a profiled function.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace nexus::collector {

// A stretch of time, by the clock that times calls.
struct Span {
  uint64_t from_ns = 0;
  uint64_t until_ns = 0;

  [[nodiscard]] uint64_t length_ns() const { return until_ns > from_ns ? until_ns - from_ns : 0; }
};

// It has no length if they do not overlap.
inline Span common_part(Span one, Span other) {
  return {std::max(one.from_ns, other.from_ns), std::min(one.until_ns, other.until_ns)};
}

// The function's index and wire::call_id(). No two calls with slower_than in a process have the same.
using CallId = std::pair<uint32_t, uint64_t>;

struct Call {
  CallId id;
  uint32_t tid;  // of the thread that it has ended on, or is open on
  Span span;     // of an open call, until now
  bool is_open = false;
  bool is_slow = true;  // it has reached slower_than, so its samples are kept
};

}  // namespace nexus::collector
