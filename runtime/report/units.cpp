#include "report/units.h"

#include <absl/strings/str_format.h>

#include <cmath>
#include <span>

namespace nexus::report {
namespace {

struct Unit {
  std::string_view name;
  const char* symbol;
  double size;
};
constexpr Unit kTimes[] = {{"nanoseconds", "ns", 1},
                           {"microseconds", "us", 1e3},
                           {"milliseconds", "ms", 1e6},
                           {"seconds", "s", 1e9}};
constexpr Unit kSizes[] = {{"bytes", "B", 1},
                           {"kilobytes", "KiB", 0x1p10},
                           {"megabytes", "MiB", 0x1p20},
                           {"gigabytes", "GiB", 0x1p30}};

std::string in_largest_unit(double amount, std::span<const Unit> units) {
  if (amount == 0) return "0";
  const Unit* best = units.data();
  for (const Unit& unit : units) {
    if (std::abs(amount) >= unit.size) best = &unit;
  }
  return absl::StrFormat("%.*f%s", best->size == 1 ? 0 : 2, amount / best->size, best->symbol);
}

}  // namespace

std::string format_value(int64_t value, std::string_view unit) {
  for (const std::span<const Unit> family : {std::span(kTimes), std::span(kSizes)}) {
    for (const Unit& known : family) {
      if (known.name == unit) return in_largest_unit(static_cast<double>(value) * known.size, family);
    }
  }
  const auto bits = static_cast<uint64_t>(value);
  return value < 0 ? "-" + format_count(-bits) : format_count(bits);
}

std::string format_duration(uint64_t ns) { return in_largest_unit(static_cast<double>(ns), kTimes); }

std::string format_count(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string format_share(int64_t part, int64_t whole) {
  return absl::StrFormat("%.1f%%",
                         whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace nexus::report
