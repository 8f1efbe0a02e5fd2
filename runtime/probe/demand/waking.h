// Holds the requests' globs against the program's sites, and wakes the trace points that they match.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "wire/demand.h"

namespace nexus::probe {

using Globs = wire::Glob[wire::kMaxWindows];

// For the watcher. Points that no glob matches go back to what the options have made of them.
void apply_globs(const Globs& globs);

// Takes the place of resolve_trace_site() while a program listens. Runs under Process::lock.
uint32_t resolve_trace_site_on_demand(nexus_site& site);

}  // namespace nexus::probe
