#include "collector/accounting/lockstep.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace nexus::collector {
namespace {

// With more points of a period than these, ticks show it well enough.
constexpr uint64_t kMostPoints = 16;
constexpr uint64_t kMostTicksPerCycle = 50;
// By chance a frequency's power exceeds this once in a million.
constexpr double kPeak = 14;

// A square wave in steps of a quarter of a period stands in for the sine.
double power_at(std::span<const SeenAt> looks, uint64_t cycle_ns, uint64_t periods, double mean) {
  std::array<double, 4> quarters{};
  for (const SeenAt& look : looks)
    quarters[look.time_ns % cycle_ns * periods * 4 / cycle_ns % 4] += (look.is_awake ? 1 : 0) - mean;
  const double real = quarters[0] - quarters[2];
  const double imaginary = quarters[1] - quarters[3];
  return (real * real) + (imaginary * imaginary);
}

}  // namespace

bool keeps_step_with_tick(std::span<const SeenAt> looks, uint64_t tick_ns) {
  const auto awake = static_cast<double>(std::ranges::count(looks, true, &SeenAt::is_awake));
  const double mean = awake / static_cast<double>(std::max<size_t>(looks.size(), 1));
  const double variance = awake * (1 - mean);
  for (uint64_t ticks = 1; ticks <= kMostTicksPerCycle && variance != 0; ++ticks) {
    for (uint64_t periods = 1; periods <= kMostPoints; ++periods) {
      if (std::gcd(ticks, periods) == 1 && power_at(looks, ticks * tick_ns, periods, mean) > kPeak * variance)
        return true;
    }
  }
  return false;
}

}  // namespace nexus::collector
