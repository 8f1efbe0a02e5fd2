// Turns a site, which is one attribute's data in the program, into the Function that records its calls.
// All of it runs under a ProcessLock.
#pragma once

#include <nexus/inline.h>

#include <cstdint>

#include "probe/core/program.h"

namespace nexus::probe {

// The state of a profile site is its function's index; that of a trace site has this flag below the index.
constexpr uint32_t kTimedTrace = NEXUS_TRACE_TIMED;
constexpr uint32_t traced_index(uint32_t state) { return state >> 1; }

// Of any other site only the state, the version and the flags may be touched.
inline bool is_of_this_abi(const nexus_site& site) {
  return site.version == NEXUS_ABI_VERSION && (site.flags & NEXUS_SITE_INLINE) != 0;
}

// If it has not, no call of the site can be open, and the thread may not have its local storage yet. Needs no lock.
inline bool has_been_awake(const nexus_site& site) {
  return is_of_this_abi(site) &&
         __atomic_load_n(&reinterpret_cast<const nexus_inline_site&>(site).thread_offset, __ATOMIC_RELAXED) !=
             0;
}
// Tells the site's inline code where to find the thread's state. set_state() does that for a site that it wakes.
void tell_where_threads_are(nexus_site& site);
void set_state(nexus_site& site, uint32_t state);

// Settles a new site's state, which is dormant if nothing is to be recorded, and returns it.
uint32_t resolve_profile_site(nexus_site& site);
uint32_t resolve_trace_site(nexus_site& site);

// The state that a trace site is to have. A request wakes a dormant one, and gives any one's events times.
uint32_t state_of_trace_site(const nexus_site& site, bool is_requested);

// The site's qualified name, which is valid until the next call of this function.
std::string_view name_of(const nexus_site& site);

// Tells this process's collector of the function, if it does not know it yet.
bool publish_function(Function& function, wire::BlockKind kind);

// Zeroed memory that is never freed, or null.
void* allocate(size_t size);

}  // namespace nexus::probe
