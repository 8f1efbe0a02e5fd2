#include "probe/core/byte_sampler.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <random>

namespace nexus::probe {
namespace {

ByteSampler seeded(uint64_t seed) {
  ByteSampler sampler{};
  sampler.seed(seed);
  return sampler;
}

ByteSampler::Choice offer(ByteSampler& sampler, uint64_t size, uint64_t interval) {
  const uint64_t rate = rate_for(interval);
  return sampler.passes_over(size, rate) ? ByteSampler::Choice{0, false} : sampler.choose(size, rate);
}

TEST(ByteSampler, TheSumIsAlwaysRightToWithinAnInterval) {
  std::mt19937_64 random(1);
  for (const uint64_t interval : {128, 1000, 65536}) {
    ByteSampler sampler = seeded(interval);
    int64_t error = 0;
    for (int i = 0; i < 20'000; ++i) {
      const uint64_t size = 1 + (random() % (uint64_t{1} << random() % 18));
      error += static_cast<int64_t>(offer(sampler, size, interval).weight - size);
      ASSERT_LE(std::abs(error), interval);
    }
  }
}

TEST(ByteSampler, ABlockThatFillsAnIntervalStandsForItself) {
  ByteSampler sampler = seeded(1);
  for (const uint64_t size : {uint64_t{4096}, uint64_t{4097}, uint64_t{1} << 47})
    EXPECT_EQ(offer(sampler, size, 4096).weight, size);
  EXPECT_EQ(offer(sampler, 0, 1).weight, 1U);
}

TEST(ByteSampler, ALoopOfOneIntervalCannotKeepStep) {
  ByteSampler sampler = seeded(2);
  double tenth = 0;
  for (int i = 0; i < 50'000; ++i) {
    tenth += static_cast<double>(offer(sampler, 100, 1000).weight);
    offer(sampler, 900, 1000);
  }
  EXPECT_NEAR(tenth / 5e6, 1, 0.05);
}

TEST(ByteSampler, BriefThreadsAndARateThatReactsBringNoBias) {
  double sum = 0;
  for (uint64_t seed = 0; seed < 20'000; ++seed) {
    ByteSampler sampler = seeded(seed);
    uint64_t interval = 2000;
    for (int i = 0, samples = 0; i < 30; ++i) {
      const ByteSampler::Choice choice = offer(sampler, 100, interval);
      sum += static_cast<double>(choice.weight);
      if (choice.may_change_rate && samples != 0) interval = 500;
      samples += choice.weight != 0 ? 1 : 0;
    }
  }
  EXPECT_NEAR(sum / 20'000 / 3000, 1, 0.01);
}

}  // namespace
}  // namespace nexus::probe
