#include "report/units.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/units.h"
#include "profile/fractions.h"

namespace nexus::report {
namespace {

std::string format_amount(uint64_t amount, std::span<const base::Unit> units) {
  if (amount == 0) return "0";
  base::Text<32> text;
  base::append_amount<base::Decimals::TwoRounded>(text, amount, units);
  return std::string(text.view());
}

}  // namespace

std::string format_value(int64_t value, std::string_view unit) {
  const auto bits = static_cast<uint64_t>(value);
  const uint64_t magnitude = value < 0 ? -bits : bits;
  const std::string sign = value < 0 ? "-" : "";
  for (const std::span<const base::Unit> units : {std::span(base::kTimeUnits), std::span(base::kSizeUnits)}) {
    const auto given = std::ranges::find(units, unit, &base::Unit::name);
    if (given != units.end()) return sign + format_amount(magnitude, {given, units.end()});
  }
  if (unit != profile::kMillionths) return sign + format_count(magnitude);
  return sign + format_count(magnitude / profile::kMillion) + profile::decimals_of(magnitude);
}

std::string format_duration(uint64_t ns) { return format_amount(ns, base::kTimeUnits); }

std::string format_count(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string format_share(int64_t part, int64_t whole) {
  return absl::StrFormat("%.1f%%",
                         whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string format_change(double base, double changed) {
  if (base == changed) return "0.0%";
  return base == 0 ? "new" : absl::StrFormat("%+.1f%%", 100 * (changed - base) / std::abs(base));
}

}  // namespace nexus::report
