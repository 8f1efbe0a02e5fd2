// From sites to functions. All of it runs under Process::lock.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "probe/core/program.h"

namespace nexus::probe {

// The state of a profile site is its function's index; that of a trace site has this flag below the index.
constexpr uint32_t kTimedTrace = 1;
constexpr uint32_t traced_index(uint32_t state) { return state >> 1; }

// Settles a new site's state, which is dormant if nothing is to be recorded, and returns it.
uint32_t resolve_profile_site(nexus_site& site);
uint32_t resolve_trace_site(nexus_site& site);

// Tells this process's collector of the function, if it does not know it yet.
bool publish_function(Function& function, wire::BlockKind kind);

// Zeroed memory that is never freed, or null.
void* allocate(size_t size);

// Whether events go through the collector rather than to stderr.
bool traces_to_file();

}  // namespace nexus::probe
