#include "report/runs.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace nexus::report {
namespace {

// Gives the chance of each U up to its middle, for sides of n and m runs that do not differ. The highest of all
// runs is of the first side n times in n + m, and then beats the m others.
std::vector<double> chances_of_u(size_t n, size_t m) {
  const size_t count = (n * m / 2) + 1;
  std::vector<double> certain_zero(count);
  certain_zero[0] = 1;
  std::vector<std::vector<double>> by_second_size(m + 1, certain_zero);
  for (size_t first = 1; first <= n; ++first) {
    for (size_t second = 1; second <= m; ++second) {
      const double share = static_cast<double>(first) / static_cast<double>(first + second);
      std::vector<double>& chances = by_second_size[second];
      for (size_t u = count; u-- > 0;)
        chances[u] =
            (u >= second ? share * chances[u - second] : 0) + ((1 - share) * by_second_size[second - 1][u]);
    }
  }
  return by_second_size[m];
}

// It is -1 if not even 0 is rare enough.
int exact_critical_u(size_t n, size_t m) {
  // The small part more keeps a chance of just 2.5% on the inside.
  constexpr double kOneTail = 0.025 + 1e-12;
  thread_local std::map<std::pair<size_t, size_t>, int> known;
  const auto [entry, is_new] = known.try_emplace({n, m}, -1);
  if (!is_new) return entry->second;
  double tail = 0;
  for (const double chance : chances_of_u(n, m)) {
    tail += chance;
    if (tail <= kOneTail) ++entry->second;
  }
  return entry->second;
}

}  // namespace

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double change_of(const Runs& runs) {
  const auto median = [](const std::vector<double>& values) {
    return values.empty() ? 0 : median_of(values);
  };
  return median(runs.changed) - median(runs.base);
}

double spread_of(const std::vector<double>& values) {
  const double median = median_of(values);
  const auto [lowest, highest] = std::ranges::minmax(values);
  return median == 0 ? 0 : std::max(median - lowest, highest - median) / std::abs(median);
}

bool are_enough_runs(size_t base, size_t changed) { return exact_critical_u(base, changed) >= 0; }

int critical_u(size_t base, size_t changed) { return std::max(0, exact_critical_u(base, changed)); }

bool differ_by_chance(const Runs& runs) {
  double u = 0;
  for (const double base : runs.base) {
    for (const double changed : runs.changed) u += base > changed ? 1 : base == changed ? 0.5 : 0;
  }
  const auto pairs = static_cast<double>(runs.base.size() * runs.changed.size());
  return std::min(u, pairs - u) > critical_u(runs.base.size(), runs.changed.size());
}

}  // namespace nexus::report
