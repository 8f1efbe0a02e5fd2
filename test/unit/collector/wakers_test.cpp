// Waits are divided by what their wakers did, from samples whose truth is known. Times are in milliseconds.
#include <random>

#include "recorded_process.h"

namespace nexus::collector {
namespace {

struct WokenWaits : testing::Test, RecordedProcess {
  static constexpr uint32_t kWaiter = 7;

  static Sample of_thread(uint32_t tid, std::string_view stack, uint64_t from, uint64_t until) {
    Sample sample = sample_in(stack, {{wire::kWakerScope, wire::Relation::Other}}, (until - from) * kPeriod);
    sample.context.tid = tid;
    sample.context.thread = "t" + std::to_string(tid);
    sample.span = {from * kPeriod, until * kPeriod};
    sample.context.time_ns = (from + until) * kPeriod / 2;
    return sample;
  }
  // A part of the wait that began at `start`.
  Sample waiting(uint32_t tid, std::string_view stack, uint64_t start, uint64_t from, uint64_t until) const {
    Sample sample = of_thread(tid, stack, from, until);
    sample.activity = Activity::Asleep;
    sample.context.wait.until_ns = until * kPeriod;
    sample.context.wait.marked = {tid, start * kPeriod};
    if (tid == kWaiter) sample.context.scopes.insert(sample.context.scopes.begin(), call);
    return sample;
  }
  // The watcher has looked at the thread only once in this sleep.
  static Sample seen_at(uint64_t time, Sample sample) {
    sample.activity = Activity::Asleep;
    sample.context.wait.from_ns = sample.context.wait.until_ns = time * kPeriod;
    return sample;
  }
  void end(uint32_t tid, uint64_t start, uint32_t waker, uint64_t time) {
    Batch batch;
    batch.wait_ends = {{{tid, start * kPeriod}, waker, time * kPeriod}};
    recorder.add(batch);
  }
  void pass_time() { add({of_thread(99, "z", 100'000'000, 100'000'001)}); }
  Stacks in_ms() {
    Stacks stacks = stacks_of(profile_of(file), "wall", {"waker"});
    for (auto& [stack, ns] : stacks) ns /= static_cast<int64_t>(kPeriod);
    return stacks;
  }

  Recording& file = open();
  Scope call =
      add_function("f", options_with([](auto& each) { each.wall = each.locks = each.waits = 1; }), &file);
};

TEST_F(WokenWaits, AWaitShowsAsItIsUntilItEndsAndThenWhatItsWakerDidMeanwhile) {
  add({of_thread(1, "a", 0, 130), of_thread(1, "b", 130, 300), of_thread(2, "c", 0, 300),
       waiting(kWaiter, "w", 100, 100, 200)});
  EXPECT_EQ(in_ms(), (Stacks{{"w -", 100}}));
  end(kWaiter, 100, 1, 200);
  const Stacks divided{{"w;[woken by];a t1", 30}, {"w;[woken by];b t1", 70}};
  EXPECT_EQ(in_ms(), divided);
  pass_time();
  EXPECT_EQ(in_ms(), divided);
  EXPECT_EQ(stacks_of(profile_of(file), "samples"), (Stacks{{"w;[woken by];a", 30}, {"w;[woken by];b", 70}}));
}

TEST_F(WokenWaits, NoWakerIsGuessed) {
  add({of_thread(1, "a", 0, 400), waiting(kWaiter, "t", 0, 0, 100), waiting(kWaiter, "l", 100, 100, 200),
       waiting(kWaiter, "u", 200, 200, 300), waiting(kWaiter, "s", 300, 300, 400)});
  // The first has timed out, the end of the second is lost, no sample knows the third's waker, and the last woke itself.
  end(kWaiter, 0, 0, 100);
  end(kWaiter, 200, 2, 300);
  end(kWaiter, 300, kWaiter, 400);
  pass_time();
  EXPECT_EQ(in_ms(), (Stacks{{"t -", 100}, {"l -", 100}, {"u -", 100}, {"s -", 100}}));
}

TEST_F(WokenWaits, TimeAfterTheWakeAndTimeWithoutSamplesAreNotBilledToAStack) {
  add({of_thread(1, "a", 100, 400), waiting(kWaiter, "w", 0, 0, 200)});
  end(kWaiter, 0, 1, 150);
  EXPECT_EQ(in_ms(), (Stacks{{"w;[woken by];[unsampled] t1", 100}, {"w;[woken by];a t1", 50}, {"w -", 50}}));
  EXPECT_THAT(delivered.remarks.why_unsampled, testing::HasSubstr("threads that ended waits"));
}

TEST_F(WokenWaits, AChainGoesThroughWaitsAndLocks) {
  const auto claim = std::make_shared<HoldClaim>(HoldClaim::Open);
  Sample for_lock = of_thread(1, "m", 60, 100);
  for_lock.activity = Activity::Asleep;
  for_lock.contention = std::make_shared<Contention>(
      Contention{"lock", "t3", {{*stack_from("h")}}, false, {{claim, 0}}, {3, 50 * kPeriod}});
  add({waiting(kWaiter, "w", 0, 0, 100), waiting(1, "v", 0, 0, 60), for_lock, of_thread(2, "a", 0, 20),
       of_thread(2, "b", 20, 70), of_thread(2, "c", 70, 100)});
  end(1, 0, 2, 60);
  end(3, 50, 2, 100);
  end(kWaiter, 0, 1, 100);
  pass_time();
  Stacks expected{{"w;[woken by];v;[woken by];a t1", 20}, {"w;[woken by];v;[woken by];b t1", 40}};
  Stacks with_holder = expected;
  with_holder["w;[woken by];m;[held by];h;[woken by];b t1"] = 10;
  with_holder["w;[woken by];m;[held by];h;[woken by];c t1"] = 30;
  EXPECT_EQ(in_ms(), with_holder);
  *claim = HoldClaim::Refuted;
  expected["w;[woken by];m t1"] = 40;
  EXPECT_EQ(in_ms(), expected);
}

TEST_F(WokenWaits, AWakersOwnWaitCountsOnlyWhereItReallyLay) {
  // The sample of that wait reaches back into the waiter's, though it began after the wake.
  add({of_thread(1, "a", 10, 11), waiting(1, "v", 13, 11, 20), waiting(kWaiter, "w", 10, 10, 12)});
  end(kWaiter, 10, 1, 12);
  EXPECT_EQ(in_ms(), (Stacks{{"w;[woken by];a t1", 2}}));
}

TEST_F(WokenWaits, WhatTheWakerWasSeenToDoBeforeAndAfterTheWaitIsNotShown) {
  add({seen_at(5, of_thread(1, "s", 0, 14)), of_thread(1, "a", 14, 24), of_thread(1, "b", 24, 34),
       waiting(kWaiter, "w", 10, 10, 27)});
  end(kWaiter, 10, 1, 27);
  EXPECT_EQ(in_ms(), (Stacks{{"w;[woken by];a t1", 17}}));
}

TEST_F(WokenWaits, ABriefWaitWithOneLookShowsTheSleepThatItsWakerWasInAtThatLook) {
  add({of_thread(1, "a", 3, 13), seen_at(14, of_thread(1, "s", 13, 18)),
       seen_at(14, waiting(kWaiter, "w", 10, 10, 15))});
  end(kWaiter, 10, 1, 15);
  EXPECT_EQ(in_ms(), (Stacks{{"w;[woken by];s t1", 5}}));
}

TEST_F(WokenWaits, AWaitWithoutASampleTakesThatOfAnotherAtTheSamePlaceAndNeverANeighbour) {
  add({of_thread(1, "a", 0, 10), waiting(kWaiter, "w", 4, 4, 6)});
  end(kWaiter, 4, 1, 6);
  add({of_thread(99, "z", 1000, 1001)});
  add({of_thread(1, "b", 1000, 1010), waiting(kWaiter, "w", 1000, 1000, 1003),
       waiting(kWaiter, "v", 1006, 1006, 1010)});
  end(kWaiter, 1000, 1, 1003);
  end(kWaiter, 1006, 1, 1010);
  EXPECT_EQ(in_ms(), (Stacks{{"w;[woken by];a t1", 5}, {"v;[woken by];[unsampled] t1", 4}}));
}

TEST_F(WokenWaits, AWaitOfMinutesKeepsItsSharesAndItsSum) {
  constexpr uint64_t kLength = 200'000;
  std::minstd_rand random(1);
  for (uint64_t second = 0; second < kLength; second += 1000) {
    Samples samples{waiting(kWaiter, "w", 0, second, second + 1000)};
    for (uint64_t ms = second; ms < second + 1000; ms += 4)
      samples.push_back(of_thread(1, ms < kLength / 5 ? "a" : random() % 4 == 0 ? "b" : "c", ms, ms + 4));
    add(std::move(samples));
  }
  end(kWaiter, 0, 1, kLength);
  pass_time();
  Stacks stacks = stacks_of(profile_of(file), "wall");
  const double whole = kLength * kPeriod;
  EXPECT_NEAR(stacks["w;[woken by];a"] / whole, 0.2, 0.01);
  EXPECT_NEAR(stacks["w;[woken by];b"] / whole, 0.2, 0.02);
  EXPECT_EQ(stacks["w;[woken by];a"] + stacks["w;[woken by];b"] + stacks["w;[woken by];c"],
            kLength * kPeriod);
}

TEST(ThreadHistory, StaysBoundedAndKeepsABusyThreadWhileOthersComeAndGo) {
  ThreadHistory history(1);
  const auto stack = stack_from("a");
  for (uint32_t ms = 0; ms < 30'000; ++ms) {
    for (const uint32_t tid : {1U, 2 + ms})
      history.add(tid, {{ms * kPeriod, (ms + 1) * kPeriod}, kPeriod, "t", stack, false, nullptr, nullptr});
    ASSERT_LE(history.size(), ThreadHistory::kMostStretches);
  }
  const Span whole{0, 30'000 * kPeriod};
  const std::vector<ThreadHistory::Overlap> all = history.during({2, whole, 1}, whole);
  uint64_t ns = 0;
  for (const ThreadHistory::Overlap& each : all) ns += each.stretch != nullptr ? each.ns : 0;
  EXPECT_EQ(ns, 30'000 * kPeriod);
  EXPECT_GT(all.size(), 500);
}

}  // namespace
}  // namespace nexus::collector
