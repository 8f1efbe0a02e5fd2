// The trace sites of scope macros, which are in no table. With `listen` they are noted as they are met, so that a request can wake them.
#pragma once

#include <nexus/abi.h>

#include <atomic>
#include <cstdint>

#include "probe/core/notes.h"

namespace nexus::probe {

struct MetSite {
  nexus_site* site;
  // By these it is told from what another library has put at its address.
  const char* name;
  const char* const* arguments;
  const MetSite* earlier;
  const MetSite* next_in_bucket;
};
extern constinit std::atomic<const MetSite*> latest_met_site;

// Runs under Process::lock.
void note_met_site(nexus_site& site);

// Those that are still loaded. It takes the loader's lock.
template <class Visit>
void for_each_met_site(Visit visit) {
  for_each_loaded([&](uint64_t bias, Segments segments) {
    for (const MetSite* met = latest_met_site.load(); met != nullptr; met = met->earlier) {
      nexus_site& site = *met->site;
      if (is_loaded(segments, reinterpret_cast<uint64_t>(&site) - bias, sizeof(nexus_inline_site),
                    PF_R | PF_W) &&
          site.name == met->name && site.arguments == met->arguments &&
          __atomic_load_n(&site.state, __ATOMIC_RELAXED) != NEXUS_SITE_NEW) {
        visit(site);
      }
    }
  });
}

}  // namespace nexus::probe
