#include "probe/demand/met_sites.h"

#include <new>

#include "probe/core/sites.h"

namespace nexus::probe {
namespace {

constexpr size_t kSiteBuckets = 1024;
constinit const MetSite* site_buckets[kSiteBuckets];

}  // namespace

constinit std::atomic<const MetSite*> latest_met_site{nullptr};

void note_met_site(nexus_site& site) {
  const MetSite*& bucket =
      site_buckets[reinterpret_cast<uint64_t>(&site) / sizeof(nexus_inline_site) % kSiteBuckets];
  // A library may be loaded again and again.
  for (const MetSite* met = bucket; met != nullptr; met = met->next_in_bucket) {
    if (met->site == &site && met->name == site.name && met->arguments == site.arguments) return;
  }
  void* const memory = allocate(sizeof(MetSite));
  if (memory == nullptr) return;
  bucket = new (memory) MetSite{&site, site.name, site.arguments, latest_met_site.load(), bucket};
  latest_met_site.store(bucket);
}

}  // namespace nexus::probe
