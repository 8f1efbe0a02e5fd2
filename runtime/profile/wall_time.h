// CPU time is the running part of wall time, so a CPU profile can become part of a wall profile.
#pragma once

#include "profile/profile.h"

namespace nexus::profile {

// Gives every labelled sample the state "running".
inline void label_as_running(Profile& profile) {
  for (std::vector<Label>& labels : profile.label_sets) {
    if (!labels.empty()) labels.push_back({"state", "running", std::nullopt, {}});
  }
}

inline void widen_to_wall_time(Profile& profile) {
  if (profile.period_type.type != "cpu") return;
  label_as_running(profile);
  profile.period_type.type = "wall";
  for (ValueType& type : profile.sample_types) {
    if (type.type == "cpu") type.type = "wall";
  }
}

}  // namespace nexus::profile
