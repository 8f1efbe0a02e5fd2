// The sample types that the option `memory` adds after those of time.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "profile/profile.h"
#include "profile/work.h"

namespace nexus::profile {

inline std::vector<ValueType> memory_types() {
  return {{"alloc_objects", "count"},
          {"alloc_space", "bytes"},
          {"inuse_objects", "count"},
          {"inuse_space", "bytes"},
          {"peak_space", "bytes"}};
}

inline std::optional<size_t> find_type(const Profile& profile, std::string_view name) {
  for (size_t type = 0; type < profile.sample_types.size(); ++type) {
    if (profile.sample_types[type].type == name) return type;
  }
  return std::nullopt;
}

// Memory and work have samples of their own, of which those of time say nothing.
inline bool is_memory_or_work(const ValueType& type) {
  static const std::vector<ValueType> of_memory = memory_types();
  return std::ranges::count(of_memory, type) != 0 || type == work_type();
}

// The type that counts the samples behind the default one.
inline std::optional<size_t> count_type_of_default(const Profile& profile) {
  return is_memory_or_work(profile.sample_types[profile.default_type]) ? std::nullopt
                                                                       : sample_count_type(profile);
}

// Lets a profile of time alone be added to one with memory.
inline void add_memory_types(Profile& profile) {
  if (find_type(profile, "alloc_space")) return;
  const std::vector<ValueType> types = memory_types();
  const auto place = static_cast<ptrdiff_t>(find_type(profile, kWork).value_or(profile.sample_types.size()));
  profile.sample_types.insert(profile.sample_types.begin() + place, types.begin(), types.end());
  for (Sample& sample : profile.samples) sample.values.insert(sample.values.begin() + place, types.size(), 0);
}

}  // namespace nexus::profile
