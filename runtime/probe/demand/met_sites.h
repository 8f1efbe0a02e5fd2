// With `listen`: the trace sites that the program has passed. The collector reads the list to find those that a request
// wants to wake.
#pragma once

#include <nexus/abi.h>

#include <atomic>

#include "wire/demand.h"

namespace nexus::probe {

struct MetSite : wire::MetSite {
  // By these it is told from what another library has put at its address.
  const char* own_name;
  const char* const* arguments;
  MetSite* next_in_bucket;

  bool is_woken;  // its site has a state that only a request has given it
  std::atomic<uint64_t>
      recalled;  // of a site that stays new: a ticket plus one, above the state that it has had since
};

// Null if the site has not been met. Lock-free.
MetSite* find_met_site(const nexus_site& site);
// Null if there is no memory. Runs under Process::lock.
MetSite* note_met_site(const nexus_site& site);
// The start of the list, or null.
MetSite* latest_met_site();

}  // namespace nexus::probe
