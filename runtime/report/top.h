// The hottest functions by the default sample type, and the calls of the annotated ones.
#pragma once

#include <cstddef>
#include <string>

#include "profile/profile.h"

namespace nexus::report {

struct TopOptions {
  size_t rows = 20;       // 0: all
  bool by_total = false;  // instead of by self
  bool full_names = false;
  bool colour = false;
};

std::string top_table(const profile::Profile& profile, const TopOptions& options);
std::string top_json(const profile::Profile& profile, const TopOptions& options);

// "2.01s cpu, 2,008 samples at 999 Hz"
std::string describe_total(const profile::Profile& profile);

}  // namespace nexus::report
