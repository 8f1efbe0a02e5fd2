// Durations and sizes for people to read. It needs libc alone, and is safe in signal handlers.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/text.h"

namespace nexus::base {

struct Unit {
  std::string_view name;  // as a sample type has it
  std::string_view symbol;
  uint64_t size;
};
inline constexpr Unit kTimeUnits[] = {{"nanoseconds", "ns", 1},
                                      {"microseconds", "us", 1'000},
                                      {"milliseconds", "ms", 1'000'000},
                                      {"seconds", "s", 1'000'000'000}};
inline constexpr Unit kSizeUnits[] = {{"bytes", "B", 1},
                                      {"kilobytes", "KiB", 1 << 10},
                                      {"megabytes", "MiB", 1 << 20},
                                      {"gigabytes", "GiB", 1 << 30}};

enum class Decimals : uint8_t {
  ThreeCut,    // "1.237ms", in trace lines and at exit
  TwoRounded,  // "1.24ms", in reports; it needs libm
};

// Appends `amount` of units[0] in the largest of `units` that it fills. A unit of size 1 gets no decimals.
template <Decimals Shown, size_t Capacity>
void append_amount(Text<Capacity>& text, uint64_t amount, std::span<const Unit> units) {
  const Unit* unit = &units.back();
  while (unit != units.data() && amount < unit->size / units[0].size) --unit;
  const uint64_t size = unit->size / units[0].size;
  if (unit->size == 1) {
    text << amount;
  } else if constexpr (Shown == Decimals::ThreeCut) {
    (text << amount / size << '.').padded(amount % size * 1'000 / size, 3);
  } else {
    // The product is exact in a long double, so this rounds as printf does.
    const long double hundredths =
        std::rint(100.0L * (static_cast<double>(amount) / static_cast<double>(size)));
    (text << static_cast<uint64_t>(hundredths / 100) << '.')
        .padded(static_cast<uint64_t>(std::fmod(hundredths, 100.0L)), 2);
  }
  text << unit->symbol;
}

// "850ns", "12.345us", "1.237ms" or "2.000s".
template <size_t Capacity>
void append_duration(Text<Capacity>& text, uint64_t ns) {
  append_amount<Decimals::ThreeCut>(text, ns, kTimeUnits);
}

}  // namespace nexus::base
