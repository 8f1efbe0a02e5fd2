#include "probe/demand/met_sites.h"

#include <algorithm>
#include <new>

#include "probe/core/program.h"
#include "probe/core/sites.h"

namespace nexus::probe {
namespace {

constexpr size_t kSiteBuckets = 1024;
constinit std::atomic<MetSite*> site_buckets[kSiteBuckets];
constinit MetSite* latest_site = nullptr;

std::atomic<MetSite*>& bucket_of(const nexus_site& site) {
  return site_buckets[reinterpret_cast<uint64_t>(&site) / sizeof(nexus_site) % kSiteBuckets];
}

}  // namespace

MetSite* find_met_site(const nexus_site& site) {
  MetSite* met = bucket_of(site).load(std::memory_order_acquire);
  while (met != nullptr && (met->site != reinterpret_cast<uint64_t>(&site) || met->own_name != site.name ||
                            met->arguments != site.arguments)) {
    met = met->next_in_bucket;
  }
  return met;
}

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

MetSite* latest_met_site() { return latest_site; }

}  // namespace nexus::probe
