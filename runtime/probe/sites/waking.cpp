#include "probe/sites/waking.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "options/glob.h"
#include "probe/core/demand.h"
#include "probe/launch/session.h"
#include "probe/sites/sites.h"

namespace nexus::probe {
namespace {

// A trace site that the program has passed. The collector reads their list to find those that a request wants to wake.
struct MetSite : wire::MetSite {
  // These two tell the site from one that a later library has put at the same address.
  const char* own_name;
  const char* const* arguments;
  MetSite* next_in_bucket;

  bool is_woken;  // its site has a state that only a request has given it
  std::atomic<uint64_t>
      recalled;  // of a site that stays new: a ticket plus one, above the state that it has had since
};

constexpr size_t kSiteBuckets = 1024;
constinit std::atomic<MetSite*> site_buckets[kSiteBuckets];
constinit MetSite* latest_site = nullptr;

std::atomic<MetSite*>& bucket_of(const nexus_site& site) {
  return site_buckets[reinterpret_cast<uint64_t>(&site) / sizeof(nexus_site) % kSiteBuckets];
}

// Null if the site has not been met. Lock-free.
MetSite* find_met_site(const nexus_site& site) {
  MetSite* met = bucket_of(site).load(std::memory_order_acquire);
  while (met != nullptr && (met->site != reinterpret_cast<uint64_t>(&site) || met->own_name != site.name ||
                            met->arguments != site.arguments)) {
    met = met->next_in_bucket;
  }
  return met;
}

// Null if there is no memory. Runs under a ProcessLock.
MetSite* note_met_site(const nexus_site& site) {
  if (MetSite* known = find_met_site(site)) return known;
  const std::string_view name = name_of(site);
  void* const memory = allocate(sizeof(MetSite) + name.size());
  if (memory == nullptr) return nullptr;
  auto* const kept_name = static_cast<char*>(memory) + sizeof(MetSite);
  std::ranges::copy(name, kept_name);
  const auto address = reinterpret_cast<uint64_t>(&site);
  latest_site = new (memory)
      MetSite{{address, reinterpret_cast<uint64_t>(kept_name), name.size(),
               reinterpret_cast<uint64_t>(latest_site), static_cast<uint64_t>(is_lasting_address(address))},
              site.name,
              site.arguments,
              bucket_of(site).load(),
              false,
              0};
  bucket_of(site).store(latest_site, std::memory_order_release);
  return latest_site;
}

bool is_requested(const wire::Demand& wanted, const MetSite& met) {
  return std::ranges::any_of(wanted.globs, [&](const auto& text) {
    // The original may change at any moment.
    char glob[wire::kGlobSize];
    std::memcpy(glob, text, sizeof glob);
    return glob[0] != '\0' && options::glob_matches({glob, strnlen(glob, sizeof glob)},
                                                    {reinterpret_cast<const char*>(met.name), met.name_size});
  });
}

uint64_t stamp_of(uint32_t ticket) { return uint64_t{ticket + 1} << 32; }

}  // namespace

uint32_t resolve_trace_site_on_demand(nexus_site& site) {
  const bool is_new = __atomic_load_n(&site.state, __ATOMIC_RELAXED) == NEXUS_SITE_NEW;
  wire::Demand* wanted = is_new && is_of_this_abi(site) && start_session() ? demand() : nullptr;
  MetSite* met = wanted != nullptr ? note_met_site(site) : nullptr;
  if (met == nullptr) return resolve_trace_site(site);
  wanted->latest_met_site.store(reinterpret_cast<uint64_t>(latest_site));
  const uint32_t own_state = state_of_trace_site(site, false);
  // No request changes a site that is awake and timed.
  const bool can_settle =
      (own_state & kTimedTrace) != 0 || (met->is_lasting != 0 && wanted->writes_sites.load() != 0);
  for (;;) {
    const uint32_t ticket = wanted->ticket.load();
    const uint32_t state = is_requested(*wanted, *met) ? state_of_trace_site(site, true) : own_state;
    if (!can_settle) {
      if (state != NEXUS_SITE_DORMANT) tell_where_threads_are(site);
      met->recalled.store(stamp_of(ticket) | state);
      return state;
    }
    met->is_woken = state != own_state;
    set_state(site, state);
    // The collector may have made the site new just before that.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (wanted->ticket.load() == ticket) return state;
  }
}

uint32_t recall_trace_state(const nexus_site& site) {
  const wire::Demand* wanted = demand();
  const MetSite* met = wanted != nullptr ? find_met_site(site) : nullptr;
  if (met == nullptr) return NEXUS_SITE_NEW;
  const uint64_t state = met->recalled.load() ^ stamp_of(wanted->ticket.load(std::memory_order_relaxed));
  // A library that is loaded again has a site that knows nothing yet.
  return state >> 32 == 0 && (state == NEXUS_SITE_DORMANT || has_been_awake(site))
             ? static_cast<uint32_t>(state)
             : NEXUS_SITE_NEW;
}

void inherit_met_sites() {
  wire::Demand* wanted = demand();
  const bool is_written = wanted != nullptr && wanted->writes_sites.load() != 0;
  for (MetSite* met = latest_site; met != nullptr; met = reinterpret_cast<MetSite*>(met->earlier)) {
    if (met->recalled.load() != 0) met->recalled.store(0);
    if (met->is_lasting != 0 && (met->is_woken || !is_written))
      set_state(*reinterpret_cast<nexus_site*>(met->site), NEXUS_SITE_NEW);
  }
  if (wanted != nullptr) wanted->latest_met_site.store(reinterpret_cast<uint64_t>(latest_site));
}

}  // namespace nexus::probe
