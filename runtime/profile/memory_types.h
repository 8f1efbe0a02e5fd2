// The sample types that the option `memory` adds after those of time.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

inline std::vector<ValueType> memory_types() {
  return {{"alloc_objects", "count"},
          {"alloc_space", "bytes"},
          {"inuse_objects", "count"},
          {"inuse_space", "bytes"},
          {"peak_space", "bytes"}};
}
// From this one on, they tell of one moment.
constexpr size_t kFirstMemoryLevel = 2;

inline std::optional<size_t> find_type(const Profile& profile, std::string_view name) {
  for (size_t type = 0; type < profile.sample_types.size(); ++type) {
    if (profile.sample_types[type].type == name) return type;
  }
  return std::nullopt;
}

}  // namespace nexus::profile
