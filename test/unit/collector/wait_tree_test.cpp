#include "collector/sources/wait_tree.h"

#include <gtest/gtest.h>

namespace nexus::collector {
namespace {

using PathTimes = std::vector<std::pair<AwaitPath, uint64_t>>;

// Its place is its number.
CoroutineWait ended_wait(uint32_t number, uint32_t outer, uint64_t counts, uint32_t branch = 0) {
  return {1, outer, branch, number, number, wire::Stopwatch::stopped_at(counts)};
}

TEST(WaitTree, AWaitHasTheTimeThatItsInnerWaitsLack) {
  const WaitTimes times =
      times_of({{ended_wait(10, 0, 70), ended_wait(20, 0, 30), ended_wait(11, 10, 50)}}, 100);
  EXPECT_EQ(times.counts, (PathTimes{{{10}, 20}, {{10, 11}, 50}, {{20}, 30}}));
  EXPECT_FALSE(times.is_undecided);
}

TEST(WaitTree, OfSeveralBranchesOneThatStillWaitsStandsIn) {
  CoroutineWait open = ended_wait(12, 10, 0, 2);
  open.waited = wire::Stopwatch::running_since(0);
  const WaitTimes times = times_of({{ended_wait(10, 0, 100), ended_wait(11, 10, 40, 1), open}}, 100);
  EXPECT_EQ(times.counts, (PathTimes{{{10, 12}, 100}}));
  EXPECT_TRUE(times.is_undecided);
}

TEST(WaitTree, NoSumExceedsTheCallsOwnClock) {
  const WaitTimes times =
      times_of({{ended_wait(10, 0, 900), ended_wait(20, 0, 900), ended_wait(11, 10, 900)}}, 100);
  EXPECT_EQ(times.counts, (PathTimes{{{10, 11}, 100}}));
}

TEST(WaitTree, ACycleInDamagedMemoryEnds) {
  const WaitTimes times = times_of({{ended_wait(10, 0, 100), ended_wait(10, 10, 100)}}, 100);
  EXPECT_EQ(times.counts, (PathTimes{{{10, 10}, 100}}));
}

}  // namespace
}  // namespace nexus::collector
