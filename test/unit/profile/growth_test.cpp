#include "profile/growth.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace nexus::profile {
namespace {

using Cost = std::function<double(double size)>;

// Each call's time is off by up to `noise` in its logarithm.
CallStats calls_of(const std::vector<uint64_t>& sizes, int repeats, const Cost& cost, double noise = 0.1,
                   uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  CallStats stats;
  for (const uint64_t size : sizes) {
    for (int call = 0; call < repeats; ++call) {
      const double error = std::exp(std::uniform_real_distribution(-noise, noise)(random));
      const auto ns = static_cast<uint64_t>(cost(static_cast<double>(size)) * error);
      CallGroup group{.calls = 1};
      Timing& timing = group.timing.emplace();
      timing.total_ns = timing.min_ns = timing.max_ns = ns;
      timing.histogram.add(ns, 1);
      add_calls(stats.by_size, size, group);
    }
  }
  return stats;
}

std::vector<uint64_t> doubling_sizes() { return {1000, 2000, 4000, 8000, 16'000}; }

std::vector<uint64_t> scattered_sizes() {
  std::vector<uint64_t> sizes;
  for (uint64_t size = 100; size < 10'000; size += 37) sizes.push_back(size);
  return sizes;
}

TEST(Growth, IsTheExponent) {
  for (const double exponent : {0.5, 1.0, 2.0, 3.0}) {
    const Cost cost = [&](double size) { return 50 * std::pow(size, exponent); };
    EXPECT_NEAR(growth_of(calls_of(doubling_sizes(), 15, cost)).value_or(0), exponent, 0.1);
    EXPECT_NEAR(growth_of(calls_of(scattered_sizes(), 1, cost)).value_or(0), exponent, 0.1);
    EXPECT_NEAR(growth_of(calls_of({0, 100, 800}, 15, cost)).value_or(0), exponent, 0.1);
  }
}

TEST(Growth, IsNotBentByALoadThatStretchesTheLongCalls) {
  for (const double time_slice : {3e6, 1e7, 3e7, 1e8}) {
    const Cost cost = [&](double size) { return size * size * (size * size > time_slice ? 3 : 1); };
    EXPECT_NEAR(growth_of(calls_of(doubling_sizes(), 15, cost)).value_or(0), 2, 0.15) << time_slice;
    EXPECT_NEAR(growth_of(calls_of(scattered_sizes(), 3, cost)).value_or(0), 2, 0.15) << time_slice;
  }
}

TEST(Growth, NeedsSizesThatSpanAFactorOfEight) {
  EXPECT_FALSE(growth_of(calls_of({100, 200, 400, 799}, 15, [](double size) { return size * size; })));
  EXPECT_FALSE(growth_of({}));
}

TEST(Growth, IsNotClaimedWhereTimeDoesNotFollowSize) {
  const Cost constant = [](double) { return 1e5; };
  for (uint64_t seed = 0; seed < 20; ++seed) {
    for (const double noise : {0.1, 2.0}) {
      EXPECT_FALSE(growth_of(calls_of(doubling_sizes(), 10, constant, noise, seed)));
      EXPECT_FALSE(growth_of(calls_of(scattered_sizes(), 1, constant, noise, seed)));
    }
  }
  EXPECT_FALSE(
      growth_of(calls_of(doubling_sizes(), 15, [](double size) { return size > 10'000 ? 1e7 : 1e5; })));
  EXPECT_FALSE(growth_of(calls_of(doubling_sizes(), 15, [](double size) { return 1e9 / size; })));
}

TEST(CallsBySize, ShareAGroupWithNearSizes) {
  const CallStats stats = calls_of({1030, 1024, 1087, 1088, 5, 6}, 1, [](double) { return 1; });
  std::map<uint64_t, uint64_t> calls;
  for (const auto& [size, group] : stats.by_size) calls[size] = group.calls;
  EXPECT_EQ(calls, (std::map<uint64_t, uint64_t>{{5, 1}, {6, 1}, {1030, 3}, {1088, 1}}));
}

}  // namespace
}  // namespace nexus::profile
