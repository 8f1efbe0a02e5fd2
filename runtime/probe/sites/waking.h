// With `listen`: wakes the dormant trace points that an HTTP request names, and puts them back to sleep.
//
// As a request begins and ends, the collector marks the sites that it matches as new, and their next call decides again. A
// site that the collector cannot safely write to, as in a library that may be unloaded, stays new, and each call asks.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

namespace nexus::probe {

// Takes the place of resolve_trace_site(). Runs under a ProcessLock.
uint32_t resolve_trace_site_on_demand(nexus_site& site);

// The state of a site that stays new, or NEXUS_SITE_NEW if it must be resolved again. Lock-free.
uint32_t recall_trace_state(const nexus_site& site);

// In a child of fork: puts back to sleep what the parent's requests have woken.
void inherit_met_sites();

}  // namespace nexus::probe
