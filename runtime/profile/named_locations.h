#pragma once

#include <cstdint>
#include <string_view>

#include "profile/input_limits.h"
#include "profile/interner.h"
#include "profile/profile.h"

namespace nexus::profile {

// Makes one function and one location per name, for the formats that know a frame by its name alone.
class NamedLocations {
 public:
  uint32_t location_of(std::string_view name, MemoryBudget& budget) {
    constexpr size_t kBytesPerName = 512;
    const size_t known = names_.strings().size();
    const uint32_t location = names_.intern(name);
    if (location == known) budget.charge((2 * name.size()) + kBytesPerName);
    return location;
  }
  [[nodiscard]] const Interner& names() const { return names_; }

  void add_to(Profile& profile) const {
    for (const std::string& name : names_.strings()) {
      profile.locations.emplace_back().lines = {
          {.function = static_cast<uint32_t>(profile.functions.size())}};
      profile.functions.emplace_back().name = name;
    }
  }

 private:
  Interner names_;
};

}  // namespace nexus::profile
