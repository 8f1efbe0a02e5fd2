#include "report/runs.h"

#include <gtest/gtest.h>

#include <random>

namespace nexus::report {
namespace {

// The values are those of the published tables for a two-sided test at 5%.
TEST(MannWhitney, HasTheKnownCriticalValues) {
  EXPECT_EQ(critical_u(4, 4), 0);
  EXPECT_EQ(critical_u(5, 5), 2);
  EXPECT_EQ(critical_u(5, 10), 8);
  EXPECT_EQ(critical_u(10, 5), 8);
  EXPECT_EQ(critical_u(10, 10), 23);
  EXPECT_EQ(critical_u(20, 20), 127);
  EXPECT_TRUE(are_enough_runs(3, 5));
  EXPECT_FALSE(are_enough_runs(3, 4));
}

TEST(MannWhitney, SeesChanceAsAChangeLessThanOneTimeInTwenty) {
  std::mt19937 random(1);
  int changes = 0;
  for (int trial = 0; trial < 4'000; ++trial) {
    Runs runs;
    for (int run = 0; run < 10; ++run)
      (run < 5 ? runs.base : runs.changed).push_back(static_cast<double>(random()));
    changes += differ_by_chance(runs) ? 0 : 1;
  }
  // 8 of the 252 orders of ten runs count as a change.
  EXPECT_NEAR(changes, 4'000 * 8 / 252.0, 35);
}

TEST(MannWhitney, TakesEqualValuesForNoChangeAndAnyShiftOfThemForOne) {
  EXPECT_TRUE(differ_by_chance({{7, 7, 7, 7, 7}, {7, 7, 7, 7, 7}}));
  EXPECT_FALSE(differ_by_chance({{7, 7, 7, 7, 7}, {8, 8, 8, 8, 8}}));
}

TEST(MannWhitney, WithTooFewRunsAsksThatTheSidesDoNotOverlap) {
  EXPECT_FALSE(differ_by_chance({{1, 2}, {3, 4}}));
  EXPECT_TRUE(differ_by_chance({{1, 3}, {2, 4}}));
}

TEST(Runs, HaveAMedianAndASpread) {
  EXPECT_EQ(median_of({4, 1, 3, 2}), 2.5);
  EXPECT_DOUBLE_EQ(spread_of({90, 100, 125}), 0.25);
}

}  // namespace
}  // namespace nexus::report
