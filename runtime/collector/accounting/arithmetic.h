// Arithmetic on times that neither wraps nor loses a nanosecond.
#pragma once

#include <algorithm>
#include <cstdint>

namespace nexus::collector {

// How far `amount` is above `floor`, or 0.
constexpr uint64_t above(uint64_t amount, uint64_t floor) { return amount > floor ? amount - floor : 0; }

// Takes up to `most` out of `amount`, and returns what it took.
constexpr uint64_t take_from(uint64_t& amount, uint64_t most) {
  const uint64_t taken = std::min(amount, most);
  amount -= taken;
  return taken;
}

template <class Map>
uint64_t sum_of(const Map& amounts) {
  uint64_t sum = 0;
  for (const auto& entry : amounts) sum += entry.second;
  return sum;
}

// Divides an amount by weights, so that the parts add up to it exactly.
class Shares {
 public:
  Shares(uint64_t amount, uint64_t total_weight) : amount_(amount), weight_(total_weight) {}

  uint64_t take(uint64_t weight) {
    const uint64_t part =
        weight >= weight_ ? amount_ : static_cast<uint64_t>(__uint128_t{amount_} * weight / weight_);
    take_from(weight_, weight);
    return take_from(amount_, part);
  }

 private:
  uint64_t amount_;
  uint64_t weight_;
};

}  // namespace nexus::collector
