// The periods that hz=auto asks for, and what accounting makes of their changes.
#include "collector/process/rates.h"

#include <gtest/gtest.h>

#include "simulated_thread.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kLongRun = 15'000 * kMs;

Rates asked(options::Rate rate, uint64_t slower_than_ns = 0) {
  Rates rates;
  rates.ask(rate, slower_than_ns);
  return rates;
}

TEST(Rates, AutoFallsFromAThousandToAHundred) {
  const Rates rates = asked(options::kAutoRate);
  EXPECT_EQ(rates.usual_period_ns(4'999 * kMs), kMs);
  EXPECT_EQ(rates.usual_period_ns(5'000 * kMs), 2 * kMs);
  EXPECT_EQ(rates.usual_period_ns(kLongRun), 10 * kMs);
  EXPECT_EQ(rates.usual_period_ns(UINT64_MAX), 10 * kMs);
  EXPECT_FALSE(rates.has_old_calls());
}

TEST(Rates, ANumberFixesTheRate) {
  EXPECT_EQ(Rates().usual_period_ns(0), 0U);
  EXPECT_EQ(asked({1000}).usual_period_ns(kLongRun), kMs);
  EXPECT_EQ(asked({1000}, 100 * kMs).usual_period_ns(kLongRun), kMs);
  EXPECT_FALSE(asked({1000}, 100 * kMs).has_old_calls());
  const Rates both = asked({200}).with(asked(options::kAutoRate));
  EXPECT_EQ(both.usual_period_ns(0), kMs);
  EXPECT_EQ(both.usual_period_ns(kLongRun), 5 * kMs);
}

TEST(Rates, AutoFollowsTheThreshold) {
  EXPECT_EQ(asked(options::kAutoRate, 1'000 * kMs).usual_period_ns(0), 10 * kMs);
  EXPECT_EQ(asked(options::kAutoRate, 24 * kMs).usual_period_ns(0), 6 * kMs);
  EXPECT_EQ(asked(options::kAutoRate, kMs).usual_period_ns(0), kMs);
  EXPECT_EQ(asked(options::kAutoRate, kMs).usual_period_ns(kLongRun), 5 * kMs);
  EXPECT_EQ(asked(options::kAutoRate, 24 * kMs).steady_period_ns(kLongRun), kMs);
}

// The watcher notices an old call within 5/4 of the usual period.
TEST(Rates, AKeptCallOf50MsHas30Samples) {
  for (uint64_t threshold_ns = kMs; threshold_ns <= 50 * kMs; threshold_ns += kMs) {
    const uint64_t round_ns = asked(options::kAutoRate, threshold_ns).usual_period_ns(kLongRun) * 5 / 4;
    EXPECT_TRUE(is_old_call((20 * kMs) - round_ns, threshold_ns)) << threshold_ns;
    EXPECT_FALSE(is_old_call(900 * kUs, threshold_ns));
    EXPECT_FALSE(is_old_call(10'000 * kMs, threshold_ns));
  }
}

// Each slow call begins as the usual event is resumed, which must neither favour nor slight its start.
TEST(Rates, ChangesOfThePeriodLeaveSharesTrue) {
  enum : Place { kOrdinary = 1, kStart, kRest, kSystemCall };
  History history({.period_ns = 6 * kMs}, 1);
  SimulatedThread thread(history, 0);
  thread.enter();
  while (thread.age_ns() < 100'000 * kMs) {
    thread.compute(kStart, history.between(3 * kMs, 9 * kMs));
    thread.use_event(kMs);
    thread.compute(kRest, 30 * kMs);
    thread.system_call(kSystemCall, history.between(0, 10 * kMs));
    thread.use_event(6 * kMs);
    if (history.happens(0.3)) thread.compute(kOrdinary, history.between(0, 40 * kMs));
  }
  thread.leave();
  thread.end();
  const Totals billed = history.account();
  EXPECT_EQ(billed.cpu_ns, history.truth.cpu_ns);
  for (const Place place : {kOrdinary, kStart, kRest, kSystemCall}) {
    EXPECT_NEAR(billed.at(place), history.truth.at(place),
                0.02 * history.truth.in_all_calls(Activity::Running))
        << place;
  }
}

}  // namespace
}  // namespace nexus::collector
