#include "probe/demand/waking.h"

#include <algorithm>
#include <bitset>
#include <cstring>

#include "options/glob.h"
#include "probe/core/lock.h"
#include "probe/core/process.h"
#include "probe/core/process_lock.h"
#include "probe/core/sites.h"
#include "probe/demand/met_sites.h"

namespace nexus::probe {
namespace {

using Places = std::bitset<wire::kMaxWindows>;

// Under Process::lock.
constinit Globs in_effect{};

Places places_that_match(const nexus_site& site) {
  const std::string_view name = name_of(site);
  const auto kind =
      site.default_file != nullptr ? wire::Glob::Kind::Functions : wire::Glob::Kind::TracePoints;
  Places places;
  for (size_t place = 0; place < places.size(); ++place)
    places[place] = in_effect[place].kind == kind && options::glob_matches(in_effect[place].text, name);
  return places;
}

}  // namespace

void apply_globs(const Globs& globs) {
  const auto has = [&](wire::Glob::Kind kind) {
    return std::ranges::count(globs, kind, &wire::Glob::kind) != 0;
  };
  const bool wakes = has(wire::Glob::Kind::TracePoints);
  if (!wakes && !program.has_woken_sites && !has(wire::Glob::Kind::Functions)) return;

  const ForksHeldOff held_off;
  {
    // No fork is under way, so there is none to give way to.
    const Locked locked(process().lock);
    std::memcpy(in_effect, globs, sizeof in_effect);
    program.has_woken_sites = wakes;
    process().wakes_sites.store(wakes);
  }
  Places matched;
  const auto apply = [&](nexus_site& site) {
    if (!is_inline(site)) return;
    const Locked locked(process().lock);
    const Places places = places_that_match(site);
    if (site.default_file == nullptr) {
      places.any() ? wake_trace_site(site) : restore_trace_site(site);
    } else if (__atomic_load_n(&site.state, __ATOMIC_RELAXED) == NEXUS_SITE_DORMANT) {
      return;
    }
    matched |= places;
  };
  for_each_site(apply);
  for_each_met_site(apply);
  for (size_t place = 0; place < matched.size(); ++place)
    shared().demand.matches[place].store(static_cast<uint32_t>(matched[place]));
}

uint32_t resolve_trace_site_on_demand(nexus_site& site) {
  const bool wakes = process().wakes_sites.load();
  // A child of fork may have no watcher to put the points to sleep that were awake in its parent.
  if (!wakes) restore_trace_site(site);
  if (__atomic_load_n(&site.state, __ATOMIC_RELAXED) == NEXUS_SITE_NEW && is_inline(site)) {
    // Only the plugin gives a symbol.
    if (site.symbol == nullptr) note_met_site(site);
    resolve_trace_site(site);
    if (wakes && places_that_match(site).any()) wake_trace_site(site);
  }
  return resolve_trace_site(site);
}

}  // namespace nexus::probe
