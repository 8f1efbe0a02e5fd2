// The calls of coroutines that have suspended and not yet ended, which no tally shows.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>

#include "collector/process/host.h"

namespace nexus::collector {

// A copy of a wire::CoroutineCall that is in use.
struct CoroutineEntry {
  const Function* function;
  uint64_t call;
  wire::Stopwatch duration;
  wire::Stopwatch waited;
  uint64_t ended_at;
  uint32_t tid;
  wire::ThreadName thread;
  uint32_t number;
  wire::LabelSetId labels;

  // `now` is a count.
  [[nodiscard]] bool is_slow(const Host& host, uint64_t now) const {
    const uint64_t threshold_ns = function->info.slower_than_ns;
    return threshold_ns != 0 && host.clock.to_ns(duration.read(now)) >= threshold_ns;
  }
};

// Nothing for an entry that is free, or that changes hands meanwhile.
std::optional<CoroutineEntry> read_entry(const Host& host, const wire::CoroutineCall& shared);

// The entries of the timed calls that are open, by the function's index and the call's id.
using OpenCoroutines = absl::flat_hash_map<std::pair<uint32_t, uint64_t>, CoroutineEntry>;
OpenCoroutines find_open_coroutines(Host& host);

}  // namespace nexus::collector
