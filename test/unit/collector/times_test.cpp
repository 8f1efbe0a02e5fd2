// Samples keep their time, from the scheduler to the file.
#include <random>

#include "../accounting/simulated_thread.h"
#include "collector/accounting/accountant.h"
#include "collector/process/call_clock.h"
#include "profile/coarsen.h"
#include "profile/pprof_writer.h"
#include "profile/time_range.h"
#include "recorded_process.h"

namespace nexus::collector {
namespace {

struct Phase {
  Place place;
  Activity activity;
  Span span;
};

// Each phase has a place of its own.
std::vector<Phase> go_through_phases(History& history) {
  SimulatedThread thread(history, 0);
  thread.enter();
  std::vector<Phase> phases;
  for (Place place = 1; place <= 12; ++place) {
    const uint64_t from_ns = kFirstCensus + 1 + thread.age_ns();
    const uint64_t ns = history.between(20 * kMs, 300 * kMs);
    const bool sleeps = place % 3 == 2;
    sleeps ? thread.sleep(place, ns) : thread.compute(place, ns);
    phases.push_back({place, sleeps ? Activity::Asleep : Activity::Running, {from_ns, from_ns + ns}});
  }
  thread.leave();
  thread.end();
  return phases;
}

TEST(Times, EachPhaseLiesWithinTwoMillisecondsOfItsEdges) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    History history({.has_perf = seed % 2 == 0, .is_wall = true}, seed);
    const std::vector<Phase> phases = go_through_phases(history);
    std::vector<Record> records = history.records();
    Accountant accountant(seed);
    accountant.add_in_order(records);
    const Samples samples = accountant.take_samples();
    for (const Phase& phase : phases) {
      SCOPED_TRACE(absl::StrCat("seed ", seed, ", phase ", phase.place));
      Span found{UINT64_MAX, 0};
      for (const Sample& sample : samples) {
        const Stack* stack = sample.context.stack.get();
        if (stack == nullptr || stack->frames[0].address != phase.place || sample.activity != phase.activity)
          continue;
        found = {std::min(found.from_ns, sample.span.from_ns),
                 std::max(found.until_ns, sample.span.until_ns)};
      }
      ASSERT_NEAR(found.from_ns, phase.span.from_ns, 2 * kMs);
      ASSERT_NEAR(found.until_ns, phase.span.until_ns, 2 * kMs);
    }
  }
}

TEST(Times, ASleepThatNoLookMetStaysWhereItWas) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    History history({.is_wall = true}, seed);
    SimulatedThread thread(history, 0);
    thread.enter();
    thread.sleep(1, 20 * kMs);
    thread.compute(2, 10 * kMs);
    thread.sleep(1, 30 * kUs);
    const uint64_t awake_ns = kFirstCensus + thread.age_ns();
    for (int round = 0; round < 10; ++round) {
      thread.compute(2, 10 * kMs);
      thread.wait_for_cpu(2, 100 * kUs);
    }
    thread.leave();
    thread.end();
    std::vector<Record> records = history.records();
    Accountant accountant(seed);
    accountant.add_in_order(records);
    for (const Sample& sample : accountant.take_samples()) {
      if (sample.activity != Activity::Asleep || !is_shown(sample.remainder)) continue;
      ASSERT_LT(sample.span.until_ns, awake_ns + (2 * kTick)) << "seed " << seed;
    }
  }
}

class TimedRecordings : public testing::Test, protected RecordedProcess {
 protected:
  static constexpr uint32_t kCaller = 4242;

  static Sample at(uint64_t from_ms, uint64_t until_ms, std::string_view stack, const Scope& scope,
                   Activity activity = Activity::Running) {
    Sample sample = sample_in(stack, {scope}, (until_ms - from_ms) * kMs, activity);
    sample.span = {from_ms * kMs, until_ms * kMs};
    sample.context.time_ns = (from_ms + until_ms) * kMs / 2;
    return sample;
  }
  static Scope inside(Scope function, uint64_t call) {
    function.call = call;
    return function;
  }
  static Call lasting(const Scope& call, uint64_t from_ms, uint64_t until_ms, bool is_open = false,
                      bool is_slow = true) {
    return {call.id(), kCaller, {from_ms * kMs, until_ms * kMs}, is_open, is_slow};
  }
  void list_calls(uint64_t now_ms, std::vector<Call> calls) {
    recorder.add({{}, {}, {}, std::move(calls), true, now_ms * kMs});
  }
  Stacks ms_by_scope(profile::Interval range = {0, profile::kLatestTimeNs}) {
    profile::Profile profile = profile_of(file_);
    keep_range(profile, range);
    Stacks stacks = stacks_of(profile, "wall", {"function", "scope"});
    for (auto& [stack, value] : stacks) value /= static_cast<int64_t>(kMs);
    return stacks;
  }

  Recording& file_ = open();
  const wire::FunctionInfo with_others_ =
      options_with([](auto& each) { each.slower_than_ns = each.wall = each.all_threads = 1; });
};

TEST_F(TimedRecordings, OtherThreadsAreKeptForTheTimeOfSlowCallsOnly) {
  const Scope frame = add_function("frame", with_others_, &file_);
  const Scope other{frame.function, wire::Relation::Other};
  add({at(0, 100, "s", other, Activity::Asleep), at(5, 6, "a", other), at(25, 26, "b", other),
       at(20, 30, "m", inside(frame, 2))});
  list_calls(110, {lasting(inside(frame, 2), 20, 30), lasting(inside(frame, 3), 60, 110, true, false)});
  EXPECT_EQ(ms_by_scope(), (Stacks{{"s frame other", 10}, {"b frame other", 1}, {"m frame inside", 10}}));

  // The open call turns out slow, and a sample of the first comes late.
  add({at(28, 40, "t", other, Activity::Asleep)});
  list_calls(130, {lasting(inside(frame, 3), 60, 130, true)});
  list_calls(150, {lasting(inside(frame, 3), 60, 140)});
  EXPECT_EQ(ms_by_scope({30 * kMs, 90 * kMs}), (Stacks{{"s frame other", 30}}));
  EXPECT_EQ(
      ms_by_scope(),
      (Stacks{{"s frame other", 50}, {"t frame other", 2}, {"b frame other", 1}, {"m frame inside", 10}}));
}

TEST_F(TimedRecordings, AThreadInACallOfItsOwnCountsOnce) {
  const Scope read = add_function("read", with_others_, &file_);
  const Scope write = add_function("write", with_others_, &file_);
  add({at(10, 11, "a", inside(write, 1)), at(12, 13, "b", inside(write, 2)),
       at(14, 15, "c", inside(write, 3))});
  list_calls(20, {lasting(inside(read, 9), 0, 19), lasting(inside(write, 2), 12, 20, true, false),
                  lasting(inside(write, 3), 14, 20, true, false)});
  list_calls(50, {lasting(inside(write, 2), 12, 40)});
  EXPECT_EQ(ms_by_scope(), (Stacks{{"a read other", 1}, {"b write inside", 1}, {"c read other", 1}}));
}

TEST_F(TimedRecordings, WhatWaitsForAnUndecidedCallIsBoundedAndItsLossIsSaid) {
  const Scope frame = add_function("frame", with_others_, &file_);
  uint64_t ms = 1;
  for (; !recorder.is_crowded(); ++ms) add({at(ms, ms + 1, "a", {frame.function, wire::Relation::Other})});
  list_calls(ms, {lasting(inside(frame, 1), 0, ms, true, false)});
  EXPECT_FALSE(recorder.is_crowded());
  list_calls(ms, {lasting(inside(frame, 1), 0, ms)});
  const int64_t kept_ms = ms_by_scope()["a frame other"];
  EXPECT_GT(kept_ms, 0);
  EXPECT_EQ(kept_ms + delivered.header.sampling.value_or(profile::Sampling()).lost, ms - 1);
}

TEST_F(TimedRecordings, NothingThatWaitsIsLostBelowTheBound) {
  const Scope frame = add_function("frame", with_others_, &file_);
  constexpr uint64_t kCount = 131'072;
  for (uint64_t ms = 0; ms < kCount; ++ms)
    add({at(ms, ms + 1, "a", {frame.function, wire::Relation::Other})});
  list_calls(kCount, {lasting(inside(frame, 1), 0, kCount, true, false)});
  list_calls(kCount, {lasting(inside(frame, 1), 0, kCount)});
  EXPECT_EQ(ms_by_scope()["a frame other"], kCount);
}

TEST_F(TimedRecordings, AThreadIsNoOtherThreadDuringItsOwnSlowCall) {
  const Scope frame = add_function("frame", with_others_, &file_);
  Sample sleep = at(0, 25, "s", {frame.function, wire::Relation::Other}, Activity::Asleep);
  sleep.context.tid = kCaller;
  add({sleep, at(20, 30, "m", inside(frame, 1))});
  list_calls(40, {lasting(inside(frame, 1), 20, 30)});
  EXPECT_EQ(ms_by_scope(), (Stacks{{"m frame inside", 10}}));
}

TEST(Times, TheOffsetToTheWallClockFollowsDriftEvenAfterTheEnd) {
  const auto setup = std::make_unique<wire::Setup>();
  setup->ns_per_count = 1;
  CallClock clock(*setup);
  clock.stop();
  setup->ns_per_count = 2;
  const uint64_t before_ns = base::read_clock(CLOCK_REALTIME);
  const uint64_t ns = clock.to_ns(base::now_ns()) + static_cast<uint64_t>(clock.epoch_offset_ns());
  EXPECT_NEAR(ns, before_ns, base::kSecond);
}

TEST_F(TimedRecordings, ASampleStaysInsideItsSlowCall) {
  const Scope call = inside(add_function("f", with_others_, &file_), 1);
  add({at(8, 12, "a", call), at(18, 22, "a", call)}, {}, {lasting(call, 9, 21)});
  EXPECT_EQ(ms_by_scope({9 * kMs, 21 * kMs}), (Stacks{{"a f inside", 8}}));
}

TEST_F(TimedRecordings, OneFunctionWithoutTimesTakesThemFromItsFile) {
  const Scope first = add_function("first", kPlain, &file_);
  add({at(1, 2, "a", first)});
  EXPECT_TRUE(profile_of(file_).timeline);
  add_function("second", options_with([](auto& each) { each.omits_times = 1; }), &file_);
  const profile::Profile profile = profile_of(file_);
  EXPECT_TRUE(!profile.timeline && profile.samples[0].spans.empty());
}

TEST_F(TimedRecordings, ADayStaysWithinTheBound) {
  const Scope call = add_function("f", kWall, &file_);
  constexpr uint64_t kDayMs = 86'400'000;
  constexpr uint64_t kStepMs = kDayMs / 400'000;
  constexpr uint64_t kSlowMs = 1000 * kStepMs;
  const profile::Interval slow{kSlowMs * kMs, (kSlowMs + (50 * kStepMs)) * kMs};
  file_.keep_detail_in([&] { return std::vector{slow}; });
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  Stacks in_slow_call;
  Samples turn(1000, at(0, 1, "aa", call));
  std::vector<std::string> names;
  std::vector<std::shared_ptr<const Stack>> stacks;
  for (int index = 0; index < 400; ++index) {
    names.push_back({static_cast<char>('a' + (index / 20)), ';', static_cast<char>('a' + (index % 20))});
    stacks.push_back(stack_from(std::string{names.back()[0], names.back()[2]}));
  }
  for (uint64_t ms = 0; ms < kDayMs;) {
    for (Sample& sample : turn) {
      const size_t index = random() % stacks.size();
      sample.context.stack = stacks[index];
      sample.span = {ms * kMs, (ms + 1) * kMs};
      if (ms >= kSlowMs && ms < kSlowMs + (50 * kStepMs)) ++in_slow_call[names[index] + " f inside"];
      ms += kStepMs;
    }
    add(turn);
  }
  profile::Profile profile = profile_of(file_);
  size_t spans = 0;
  for (const profile::Sample& sample : profile.samples) spans += sample.spans.size();
  EXPECT_LT(spans, profile::kMostSpans * 11 / 10);
  EXPECT_EQ(profile::total_of(profile, 1), 400'000 * kMs);
  EXPECT_EQ(ms_by_scope(slow), in_slow_call);
  const size_t bytes = to_pprof(profile).size();
  drop_times(profile);
  EXPECT_LE(bytes - to_pprof(profile).size(), 4'000'000);
}

}  // namespace
}  // namespace nexus::collector
