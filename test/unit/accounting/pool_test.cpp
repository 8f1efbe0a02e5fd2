// What brief threads have run since the pool last paid goes to a stack, even if the end comes before their next sample.
#include "collector/accounting/pool.h"

#include <gtest/gtest.h>

#include "simulated_thread.h"

namespace nexus::collector {
namespace {

// Ten samples share the first 40 ms. Returns what lacks a stack of a further 40 ms.
uint64_t unsampled_after(Pool::Occasion first) {
  const Owners owners = {{1, wire::Relation::Inside}};
  Pool pool;
  Samples samples;
  pool.pay(kMs, kTick, Pool::Occasion::Census, samples);
  for (uint32_t tid = 1; tid <= 10; ++tid)
    pool.add_claim({tid, "", {}, std::make_shared<const Stack>()}, kTick, true);
  pool.add_time(owners, 40 * kMs);
  pool.pay(600 * kMs, kTick, first, samples);
  pool.add_time(owners, 40 * kMs);
  pool.pay(700 * kMs, kTick, Pool::Occasion::End, samples);
  uint64_t all_ns = 0;
  uint64_t unsampled_ns = 0;
  uint64_t observations = 0;
  for (const Sample& sample : samples) {
    all_ns += sample.values[kTime];
    unsampled_ns += sample.context.stack == nullptr ? sample.values[kTime] : 0;
    observations += sample.observations;
  }
  EXPECT_EQ(all_ns, 80 * kMs);
  EXPECT_EQ(observations, 10U);
  EXPECT_TRUE(pool.is_empty());
  return unsampled_ns;
}

TEST(Pool, LastSamplesStandForTheTimeUntilTheEnd) { EXPECT_EQ(unsampled_after(Pool::Occasion::Census), 0U); }

TEST(Pool, NoSampleStandsForTimeAfterAFlush) { EXPECT_EQ(unsampled_after(Pool::Occasion::Flush), 40 * kMs); }

}  // namespace
}  // namespace nexus::collector
