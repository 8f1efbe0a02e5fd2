// The sample types that the option `memory` adds after those of time.
#pragma once

#include <algorithm>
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

inline std::optional<size_t> find_type(const Profile& profile, std::string_view name) {
  for (size_t type = 0; type < profile.sample_types.size(); ++type) {
    if (profile.sample_types[type].type == name) return type;
  }
  return std::nullopt;
}

// The type that counts the samples behind the default one. Samples of time say nothing of memory.
inline std::optional<size_t> count_type_of_default(const Profile& profile) {
  const bool is_memory = std::ranges::count(memory_types(), profile.sample_types[profile.default_type]) != 0;
  return is_memory ? std::nullopt : sample_count_type(profile);
}

// Lets a profile of time alone be added to one with memory.
inline void add_memory_types(Profile& profile) {
  if (find_type(profile, "alloc_space")) return;
  for (const ValueType& type : memory_types()) profile.sample_types.push_back(type);
  for (Sample& sample : profile.samples) sample.values.resize(profile.sample_types.size());
}

}  // namespace nexus::profile
