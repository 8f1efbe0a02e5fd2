// The traced coroutines that are suspended. One may resume on another thread, whose ring may be read first, so its
// suspensions and resumptions are counted off against each other in whichever order they come.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "wire/stopwatch.h"

namespace nexus::collector {

class SuspendedCalls {
 public:
  struct Call {
    uint64_t since_ns = 0;       // when it was last suspended
    wire::Stopwatch duration{};  // by the same clock
    uint32_t function = 0;
    uint32_t tid = 0;
    bool has_begun = false;  // its body has run
  };

  void suspend(uint64_t id, const Call& call) {
    Entry& entry = entries_[id];
    if (call.since_ns >= entry.latest.since_ns) entry.latest = call;
    if (++entry.balance == 0) entries_.erase(id);
  }
  void resume(uint64_t id) {
    if (--entries_[id].balance == 0) entries_.erase(id);
  }

  // Empties the set. Returns the calls whose bodies have begun, the earliest suspension first.
  std::vector<Call> take() {
    std::vector<Call> calls;
    for (const auto& [id, entry] : std::exchange(entries_, {})) {
      if (entry.balance > 0 && entry.latest.has_begun) calls.push_back(entry.latest);
    }
    std::ranges::sort(calls, {}, &Call::since_ns);
    return calls;
  }

 private:
  struct Entry {
    int64_t balance = 0;  // suspensions less resumptions
    Call latest;
  };
  absl::flat_hash_map<uint64_t, Entry> entries_;
};

}  // namespace nexus::collector
