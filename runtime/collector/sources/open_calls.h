// The calls that the tallies show as open at one moment.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>

#include "collector/process/host.h"
#include "collector/samples/sample.h"

namespace nexus::collector {

// See wire::kWakerScope.
inline const Scope kScopeOfWakers{wire::kWakerScope, wire::Relation::Other, false, true};

struct OpenCalls {
  absl::flat_hash_map<uint32_t, Scopes> by_slot;
  Scopes of_all_threads;
  absl::flat_hash_set<uint32_t> coroutines;  // the functions that have some of wire::Tally::open_coroutines

  // These two take null for a thread that has no slot.
  [[nodiscard]] Scopes scopes_of(const Slot* slot) const;
  [[nodiscard]] bool is_open_elsewhere(uint32_t function, const Slot* slot) const;
};

OpenCalls find_open_calls(const Host& host);

}  // namespace nexus::collector
