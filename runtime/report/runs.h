// One measure in each run of two builds, and whether the builds differ by more than their runs do.
#pragma once

#include <cstddef>
#include <vector>

namespace nexus::report {

constexpr size_t kMostRuns = 100;  // on each side

struct Runs {
  std::vector<double> base;
  std::vector<double> changed;
};

// `values` is not empty.
double median_of(std::vector<double> values);
// From the median of the base to that of the other side. A side without runs counts as 0.
double change_of(const Runs& runs);
// How far the furthest value is from the median, as a part of the median.
double spread_of(const std::vector<double>& values);

// Whether that many runs can show a change at the 5% level. Four on each side can, and three cannot.
bool are_enough_runs(size_t base, size_t changed);
// The largest Mann-Whitney U that chance gives one time in twenty or less, in either direction. With too few runs
// it is 0, which means that the two sides do not overlap; otherwise nothing could ever count as a change.
int critical_u(size_t base, size_t changed);

// Neither side is empty, or has more than kMostRuns.
bool differ_by_chance(const Runs& runs);

}  // namespace nexus::report
