#include "profile/flaws.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "profile/unnamed.h"

namespace nexus::profile {
namespace {

using FlawSet = std::bitset<kFlaws.size()>;

bool has_no_name(const Profile& profile, const Location& location) {
  if (location.lines.empty()) return true;
  const std::string& name = name_of(profile.functions[location.lines[0].function]);
  // A folded file keeps only the spelling that reports give to an address outside any library.
  return name.empty() || name == "<unknown>" || is_unnamed(name);
}

// The flaws of a stack whose leaf is `location`. All but Unnamed hold wherever in the stack it is.
FlawSet flaws_at(const Profile& profile, const Location& location) {
  FlawSet flaws;
  for (const Line& line : location.lines) {
    for (const Flaw flaw : {Flaw::Unsampled, Flaw::Lost, Flaw::Incomplete}) {
      if (profile.functions[line.function].name == name_of(flaw)) flaws.set(static_cast<size_t>(flaw));
    }
  }
  return flaws.set(static_cast<size_t>(Flaw::Unnamed), has_no_name(profile, location));
}

}  // namespace

std::string_view name_of(Flaw flaw) {
  constexpr std::string_view kNames[] = {"[unsampled]", "[lost]", "[incomplete]", "unnamed"};
  return kNames[static_cast<size_t>(flaw)];
}

std::vector<Flaw> Flaws::notable() const {
  constexpr double kSmallestPrinted = 0.0005;
  std::vector<Flaw> flaws;
  for (const Flaw flaw : kFlaws) {
    if (any > kNotableFlawShare && share(flaw) >= kSmallestPrinted) flaws.push_back(flaw);
  }
  std::ranges::sort(flaws, {}, [&](Flaw flaw) { return std::pair(-share(flaw), flaw); });
  return flaws;
}

Flaws flaws_of(const Profile& profile, size_t type) {
  std::vector<FlawSet> of_location;
  of_location.reserve(profile.locations.size());
  for (const Location& location : profile.locations) of_location.push_back(flaws_at(profile, location));
  const FlawSet of_callers = FlawSet().set().reset(static_cast<size_t>(Flaw::Unnamed));

  Flaws flaws;
  double total = 0;
  for (const Sample& sample : profile.samples) {
    const double value = std::abs(static_cast<double>(sample.values[type]));
    total += value;
    if (sample.locations.empty()) continue;
    FlawSet found = of_location[sample.locations[0]];
    for (const uint32_t location : sample.locations) found |= of_location[location] & of_callers;
    for (size_t flaw = 0; flaw < found.size(); ++flaw) flaws.shares[flaw] += found[flaw] ? value : 0;
    flaws.any += found.any() ? value : 0;
  }
  if (total == 0) return flaws;
  for (double& share : flaws.shares) share /= total;
  flaws.any /= total;
  return flaws;
}

}  // namespace nexus::profile
