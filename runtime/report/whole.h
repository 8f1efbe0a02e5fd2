// What shares are parts of. A difference of two profiles has negative values, so their plain sum can be near zero.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/profile.h"

namespace nexus::report {

// Each member is a sum of magnitudes. viewer/data.js has the same rule as `value`.
struct Whole {
  int64_t positive = 0;
  int64_t negative = 0;
  int64_t base = 0;  // of the samples that `pprof -diff_base` has subtracted and labelled

  void add(int64_t value, const std::vector<profile::Label>& labels);
  // As in pprof, it is the base's total if any samples are marked so, and else the magnitude of all.
  [[nodiscard]] int64_t value() const { return base != 0 ? base : positive + negative; }
};

// By the default sample type.
Whole whole_of(const profile::Profile& profile);

}  // namespace nexus::report
