// With `listen`: how a trace point follows the requests' globs.
//
// A site's state is settled as usual, and at a request's edges the collector makes the sites that it matches new again. A
// site that the collector cannot safely write to, as in a library that may be unloaded, stays new, and each call asks.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

namespace nexus::probe {

// Takes the place of resolve_trace_site(). Runs under a ProcessLock.
uint32_t resolve_trace_site_on_demand(nexus_site& site);

// The state of a site that stays new, or NEXUS_SITE_NEW if it must be resolved again. Lock-free.
uint32_t recall_trace_state(const nexus_site& site);

// In a child of fork, which knows nothing of its parent's requests.
void inherit_met_sites();

}  // namespace nexus::probe
