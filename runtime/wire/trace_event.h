// One word of a trace ring: 3 bits of kind, 21 of function and the low 40 of the count.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nexus::wire {

enum class EventKind : uint8_t {
  Enter,
  Exit,
  Throw,
  Suspend,
  Resume,
  ThreadStart,  // the count is the thread's id; it ends the ring's previous thread
  ThreadEnd,
  ThreadName,  // the function is a piece's number; the count is four bytes of the name
};

constexpr int kCountBits = 40;
constexpr uint64_t kCountMask = (uint64_t{1} << kCountBits) - 1;
constexpr size_t kMaxTracedFunctions = size_t{1} << 21;
constexpr uint32_t kNamePieces = 4;

constexpr uint64_t make_event(EventKind kind, uint32_t function, uint64_t count) {
  return static_cast<uint64_t>(kind) << 61 | uint64_t{function} << kCountBits | (count & kCountMask);
}
constexpr EventKind kind_of(uint64_t event) { return static_cast<EventKind>(event >> 61); }
constexpr uint32_t function_of(uint64_t event) { return event >> kCountBits & (kMaxTracedFunctions - 1); }

// The whole count of an event that happened minutes before `now` at most, or a moment after.
constexpr uint64_t count_of(uint64_t event, uint64_t now) {
  const uint64_t latest = now + (kCountMask >> 4);
  return latest - ((latest - event) & kCountMask);
}

}  // namespace nexus::wire
