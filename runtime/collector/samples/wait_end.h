// What is known of a wait that another thread may end.
#pragma once

#include <cstdint>
#include <utility>

namespace nexus::collector {

// A wait that the probe's hooks have marked; see wire/waits.h.
struct WaitId {
  uint32_t tid = 0;  // 0 for any other sleep
  uint64_t start_ns = 0;

  bool operator==(const WaitId&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const WaitId& id) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), id.tid, id.start_ns);
  }
};

struct WaitEnd {
  WaitId wait;
  uint32_t waker;  // 0 if the wait has timed out, or its waker is not known
  uint64_t time_ns;
};

}  // namespace nexus::collector
