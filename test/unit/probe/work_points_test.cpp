#include "probe/core/work_points.h"

#include <gtest/gtest.h>

#include <array>

namespace nexus::probe {
namespace {

struct SampledLoop {
  std::array<uint64_t, 2> weights{};
  uint64_t stacks = 0;
};

// Each round of the loop has two parts of the same work.
SampledLoop sample_loop(const Lineage& thread, int64_t part, uint64_t rounds) {
  WorkPoints points(thread, 0);
  SampledLoop loop;
  auto left = static_cast<int64_t>(points.next_gap());
  for (uint64_t step = 0; step < 2 * rounds; ++step) {
    const uint64_t weight = points.pass(left -= part);
    loop.weights[step % 2] += weight;
    loop.stacks += weight != 0 ? 1 : 0;
  }
  return loop;
}

TEST(WorkPoints, KeepStepWithNoLoopAndAddUpToTheWork) {
  constexpr uint64_t kWork = 1 << 30;
  for (const int64_t part : {1000, 1024, 2048, 4096, 65536, 1 << 24}) {
    const SampledLoop loop = sample_loop({}, part, kWork / 2 / part);
    EXPECT_NEAR(loop.weights[0] + loop.weights[1], kWork, kWork / 500.0) << part;
    EXPECT_NEAR(loop.weights[0], kWork / 2.0, kWork / 20.0) << part;
    EXPECT_LT(loop.stacks, 2000) << part;
  }
}

TEST(WorkPoints, BriefThreadsThatDoTheSameWorkGetDifferentPoints) {
  Lineage first{};
  SampledLoop all;
  for (int thread = 0; thread < 20'000; ++thread) {
    const SampledLoop loop = sample_loop(first.next_child(), 50'000, 1);
    for (const int part : {0, 1}) all.weights[part] += loop.weights[part];
    all.stacks += loop.stacks;
  }
  for (const uint64_t weight : all.weights) EXPECT_NEAR(weight, 1e9, 1e8);
  EXPECT_LT(all.stacks, 4000);
}

}  // namespace
}  // namespace nexus::probe
