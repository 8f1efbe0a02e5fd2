#include "probe/cpu/cpu_time_guess.h"

#include <gtest/gtest.h>

#include "probe/cpu/billing.h"

namespace nexus::probe {
namespace {

constexpr uint64_t kPeriod = 1'000'000;

struct Clocks {
  uint64_t sample_after(uint64_t running, uint64_t waiting) {
    wall += running + waiting;
    cpu += running;
    return guess.at_sample(wall, kPeriod, [&] {
      ++readings;
      return cpu;
    });
  }

  CpuTimeGuess guess;
  uint64_t wall = 1000 * kPeriod;
  uint64_t cpu = 0;
  int readings = 0;
};

TEST(CpuTimeGuess, ReadsTheClockOnlyAfterAPossibleWait) {
  Clocks clocks;
  for (uint64_t i = 1; i <= 10; ++i) EXPECT_EQ(clocks.sample_after(kPeriod, 0), i * kPeriod);
  EXPECT_EQ(clocks.readings, 1);
  EXPECT_EQ(clocks.sample_after(kPeriod, kPeriod / 10), 11 * kPeriod);
  EXPECT_EQ(clocks.readings, 2);
}

TEST(CpuTimeGuess, StolenTimeIsNotBilled) {
  Clocks clocks;
  Billing billing;
  billing.start({0, 0, 0});
  uint64_t billed = 0;
  for (int i = 1; i <= 1000; ++i) {
    billed += billing.on_perf(clocks.sample_after(kPeriod * 7 / 10, kPeriod * 3 / 10), kPeriod, 4 * kPeriod);
    if (i % 4 != 0) continue;
    clocks.guess.correct(clocks.wall, clocks.cpu);
    billed += billing.on_tick({clocks.cpu, clocks.cpu, 0}, 4 * kPeriod, kPeriod);
  }
  EXPECT_NEAR(static_cast<double>(billed), static_cast<double>(clocks.cpu), 2.0 * kPeriod);
}

}  // namespace
}  // namespace nexus::probe
