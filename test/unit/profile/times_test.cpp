#include <gtest/gtest.h>

#include <cmath>
#include <ctime>
#include <random>

#include "profile/coarsen.h"
#include "profile/memory_types.h"
#include "profile/merger.h"
#include "profile/pprof_writer.h"
#include "profile/sample_sums.h"
#include "profile/span_coding.h"
#include "profile/time_range.h"
#include "random_profile.h"
#include "read_bytes.h"

namespace nexus::profile {
namespace {

constexpr int64_t kMs = 1'000'000;
constexpr int64_t kSecond = 1000 * kMs;
constexpr int64_t kStart = 1'800'000'000 * kSecond;

// It has a sample for each of `stacks` functions, and no time yet.
Profile idle_profile(uint32_t stacks, int64_t duration_ns, int64_t start_ns = kStart) {
  Profile profile;
  profile.sample_types = {{"samples", "count"}, {"cpu", "nanoseconds"}};
  profile.default_type = 1;
  profile.time_ns = start_ns;
  profile.duration_ns = duration_ns;
  profile.timeline = Timeline{{start_ns, start_ns + duration_ns}};
  for (uint32_t index = 0; index < stacks; ++index) {
    profile.functions.emplace_back().name = "f" + std::to_string(index);
    profile.locations.emplace_back().lines = {{index, 1}};
    profile.samples.push_back({{index}, {0, 0}, 0});
  }
  return profile;
}

void run(Profile& profile, size_t stack, int64_t at_ns, int64_t ns) {
  Sample& sample = profile.samples[stack];
  sample.values[0] += 1;
  sample.values[1] += ns;
  add_span(sample.spans, {profile.time_ns + at_ns, profile.time_ns + at_ns + ns, ns});
}

int64_t time_in(const Profile& profile, size_t stack, int64_t from_ns, int64_t to_ns) {
  const Sample& sample = profile.samples[stack];
  return value_in(sample.spans, sample.values[1], {profile.time_ns + from_ns, profile.time_ns + to_ns});
}

Profile part_of(Profile profile, Interval range) {
  keep_range(profile, range);
  return profile;
}

Profile sum_of(const std::vector<Profile>& profiles) {
  Merger merger;
  for (const Profile& profile : profiles) EXPECT_TRUE(merger.add(profile).ok());
  return std::move(merger).finish();
}

size_t bytes_of_times(Profile profile) {
  const size_t with_times = to_pprof(profile).size();
  drop_times(profile);
  return with_times - to_pprof(profile).size();
}

TEST(Range, TwoThatSplitARunAddUpExactly) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const Profile whole = RandomProfile(seed).make();
    if (!whole.timeline) continue;
    const int64_t edge_ns = whole.time_ns + static_cast<int64_t>(random() % (2 * kSecond));
    const Profile first = part_of(whole, {0, edge_ns});
    const Profile second = read_valid(to_pprof(part_of(whole, {edge_ns, kLatestTimeNs}))).profile;
    ASSERT_TRUE(second.timeline);
    for (const size_t type : {0, 1})
      ASSERT_EQ(total_of(first, type) + total_of(second, type), total_of(whole, type)) << "seed " << seed;
  }
}

TEST(Range, TakesItsShareOfALongSpan) {
  Profile profile = idle_profile(2, kSecond);
  run(profile, 0, 0, 300 * kMs);
  run(profile, 1, 300 * kMs, 700 * kMs);
  const RangeBlur blur = keep_range(profile, {kStart + (290 * kMs), kStart + (330 * kMs)});
  EXPECT_EQ(profile.samples[0].values[1], 10 * kMs);
  EXPECT_EQ(profile.samples[1].values[1], 30 * kMs);
  EXPECT_EQ(profile.duration_ns, 40 * kMs);
  EXPECT_EQ(blur.share, 0);
}

TEST(Range, TellsWhatIsAnEstimate) {
  Profile profile = idle_profile(2, kSecond);
  run(profile, 0, 0, 100 * kMs);
  profile.samples[1] = {{1}, {1, 200 * kMs}, 0, {{kStart, kStart + kSecond, 200 * kMs}}};
  const RangeBlur blur = keep_range(profile, {kStart, kStart + (500 * kMs)});
  EXPECT_EQ(blur.share, 0.5);
  EXPECT_EQ(blur.typical_ns, kSecond);
}

TEST(Range, AMergedSpanJustInsideItsEdgeIsAnEstimateToo) {
  Profile profile = idle_profile(1, 10 * kSecond);
  profile.samples[0] = {{0}, {1, 200 * kMs}, 0, {{kStart + kSecond, kStart + (2 * kSecond), 200 * kMs}}};
  const auto share_in = [&](Interval range) {
    Profile copy = profile;
    return keep_range(copy, range).share;
  };
  EXPECT_EQ(share_in({kStart + kSecond, kLatestTimeNs}), 1);
  EXPECT_EQ(share_in({0, kStart + (2 * kSecond)}), 1);
  EXPECT_EQ(share_in({0, kStart + (5 * kSecond)}), 0);
}

TEST(Times, ASumOfSpansInFallingOrderIsSortedOnce) {
  constexpr int64_t kCount = 300'000;
  Profile profile = idle_profile(1, 2 * kCount * kMs);
  profile.samples.clear();
  for (int64_t ns = kStart + (2 * kCount * kMs); (ns -= 2 * kMs) >= kStart;)
    profile.samples.push_back({{0}, {1, kMs}, 0, {{ns, ns + kMs, kMs}}});
  const std::clock_t before = std::clock();
  SampleSums sums;
  for (const Sample& sample : profile.samples) sums.add(sample);
  const Spans spans = std::move(sums).take().at(0).spans;
  EXPECT_LT(std::clock() - before, 10 * CLOCKS_PER_SEC);
  EXPECT_EQ(spans.size(), kCount);
  EXPECT_TRUE(std::ranges::is_sorted(spans, {}, &Span::start_ns));
}

// Each of two threads changes between its stacks every millisecond. The second starts late.
class BusyThreads : public testing::TestWithParam<std::tuple<uint32_t, size_t>> {};

TEST_P(BusyThreads, StayBusyInEveryRangeOnceSpansHaveMerged) {
  const auto [stacks, most] = GetParam();
  constexpr int64_t kLength = 100 * kSecond;
  constexpr int64_t kLateStart = 60 * kSecond;
  Profile profile = idle_profile(2 * stacks, kLength);
  profile.label_sets.push_back({{"thread", "late", std::nullopt, {}}});
  for (uint32_t stack = stacks; stack < 2 * stacks; ++stack) profile.samples[stack].label_set = 1;
  std::vector<Interval> calls;
  for (int64_t ns = kStart + (7 * kSecond); calls.size() < 10; ns += 9 * kSecond)
    calls.push_back({ns, ns + (50 * kMs)});
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  Profile exact = profile;
  size_t count = 0;
  for (int64_t ns = 0; ns < kLength; ns += kMs) {
    for (size_t thread = 0; thread < (ns < kLateStart ? 1U : 2U); ++thread, ++count) {
      const size_t stack = (thread * stacks) + (random() % stacks);
      run(profile, stack, ns, kMs);
      run(exact, stack, ns, kMs);
    }
    if (count > most) count = coarsen(profile.samples, profile.label_sets, calls, most);
  }
  double squares = 0;
  for (int64_t ns = 50 * kMs; ns + kSecond < kLength; ns += kSecond) {
    int64_t busy_ns[2] = {};
    for (size_t stack = 0; stack < 2 * stacks; ++stack)
      busy_ns[stack / stacks] += time_in(profile, stack, ns, ns + kSecond);
    EXPECT_NEAR(busy_ns[0], kSecond, 200 * kMs) << ns;
    squares += std::pow(static_cast<double>(busy_ns[0] - kSecond) / kSecond, 2);
    EXPECT_NEAR(busy_ns[1], std::clamp<int64_t>(ns + kSecond - kLateStart, 0, kSecond), 200 * kMs) << ns;
  }
  EXPECT_LT(std::sqrt(squares * kSecond / kLength), 0.05);
  for (const Interval& call : calls) {
    for (size_t stack = 0; stack < 2 * stacks; ++stack) {
      const int64_t from_ns = call.start_ns - kStart;
      ASSERT_EQ(time_in(profile, stack, from_ns, from_ns + (20 * kMs)),
                time_in(exact, stack, from_ns, from_ns + (20 * kMs)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Times, BusyThreads,
                         testing::Values(std::tuple(15'000, 80'000), std::tuple(3000, 20'000),
                                         std::tuple(300, 20'000)));

TEST(Range, HasNeitherMemoryNorCountsOfCalls) {
  Profile profile = idle_profile(2, kSecond);
  run(profile, 0, 0, kSecond);
  add_memory_types(profile);
  profile.samples[1].values[3] = 4096;
  Timing timing;
  timing.slowest = {{kStart + (800 * kMs), 9 * kMs, 1, "main"}, {kStart, 5 * kMs, 1, "main"}};
  profile.calls = {{.function = "f0", .calls = 9, .kept = {}, .timing = timing}};
  keep_range(profile, {kStart, kStart + kMs});
  EXPECT_EQ(profile.sample_types.size(), 2U);
  EXPECT_EQ(profile.samples.size(), 1U);
  EXPECT_TRUE(profile.calls.empty());
  EXPECT_EQ(slowest_calls(profile), (std::vector<RankedCall>{{"f0", 2, timing.slowest[1]}}));
}

TEST(Times, ASumPutsProcessesOnOneAxis) {
  Profile parent = idle_profile(1, kSecond);
  Profile child = idle_profile(1, kSecond, kStart + (500 * kMs));
  run(parent, 0, 0, kSecond);
  run(child, 0, 0, kSecond);
  const Profile sum = sum_of({child, parent});
  EXPECT_EQ(sum.timeline, (Timeline{{kStart, kStart + (1500 * kMs)}}));
  EXPECT_EQ(time_in(sum, 0, 0, 500 * kMs), 500 * kMs);
  EXPECT_EQ(time_in(sum, 0, 500 * kMs, kSecond), kSecond);
}

TEST(Times, ASumHasNoneIfAnInputWithSamplesLacksThem) {
  Profile timed = idle_profile(1, kSecond);
  run(timed, 0, 0, kMs);
  Profile untimed = timed;
  drop_times(untimed);
  EXPECT_FALSE(sum_of({untimed, timed}).timeline);
  EXPECT_TRUE(sum_of({timed, untimed}).samples[0].spans.empty());
  untimed.samples.clear();
  EXPECT_TRUE(sum_of({untimed, timed}).timeline);
}

TEST(Times, AFileHasNoneIfAnotherToolAddedASample) {
  Profile profile = idle_profile(2, kSecond);
  run(profile, 0, 0, kMs);
  profile.samples[1].values = {1, kMs};
  EXPECT_FALSE(read_valid(to_pprof(profile)).profile.timeline);
}

TEST(Times, MalformedOnesAreRefused) {
  const SpanCoding coding{{kStart, kStart + kMs}, 1000};
  const auto decodes = [&](const std::vector<uint64_t>& numbers) {
    return coding.decode(numbers).has_value();
  };
  EXPECT_TRUE(decodes({0, 1000, 0, 1000, 0, 7}));
  EXPECT_FALSE(decodes({0, 1000}));
  EXPECT_FALSE(decodes({1, 1000, 0}));
  EXPECT_FALSE(decodes({5, 1, 0, UINT64_MAX, 1, 0}));
  EXPECT_FALSE(decodes({0, 0, 0}));
  EXPECT_FALSE(decodes({0, 1, UINT64_MAX / 1000}));
  EXPECT_FALSE((SpanCoding{{kStart, kStart - 1}, 1000}.is_valid()));
  EXPECT_FALSE((SpanCoding{{kStart, kStart}, 0}.is_valid()));
}

TEST(Times, ManyStacksGetACoarserUnit) {
  constexpr int64_t kYear = 365 * 86'400 * kSecond;
  Profile profile = idle_profile(1, kYear);
  const Sample sample{{0}, {1, kYear / 9}, 0, {{kStart + (kYear / 2), kStart + kYear, kYear / 9}}};
  profile.samples.assign(170'000, sample);
  EXPECT_GT(SpanCoding::choose(profile).value_or(SpanCoding{}).unit_ns, 1000);
  EXPECT_LE(bytes_of_times(profile), kMostBytesOfTimes);
}

// A thread changes between 40 stacks every millisecond. Stack 0 runs only in the first two seconds, and stack 1 only in
// one slow call.
class LongRun : public testing::Test {
 protected:
  static constexpr int64_t kLength = 200 * kSecond;
  static constexpr int64_t kCallStart = 20 * kSecond;
  static constexpr int64_t kCallEnd = kCallStart + (30 * kMs);
  static constexpr size_t kMost = 8000;

  LongRun() {
    std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    size_t count = 0;
    for (int64_t ns = 0; ns < kLength; ns += kMs) {
      const bool is_in_call = ns >= kCallStart && ns < kCallEnd;
      const size_t stack = ns < 2 * kSecond ? 0 : is_in_call && random() % 2 == 0 ? 1 : 2 + (random() % 38);
      run(exact_, stack, ns, kMs);
      run(coarse_, stack, ns, kMs);
      // The first interval is a call that lasts the whole run.
      if (++count > kMost)
        count = coarsen(coarse_.samples, coarse_.label_sets,
                        {{kStart, kStart + ns}, {kStart + kCallStart, kStart + kCallEnd}}, kMost);
    }
  }

  void expect_exact(int64_t from_ns, int64_t to_ns) {
    for (size_t stack = 0; stack < 40; ++stack)
      EXPECT_EQ(time_in(coarse_, stack, from_ns, to_ns), time_in(exact_, stack, from_ns, to_ns)) << stack;
  }

  Profile exact_ = idle_profile(40, kLength);
  Profile coarse_ = exact_;
};

TEST_F(LongRun, StaysWithinTheBoundAndKeepsWhatMatters) {
  size_t spans = 0;
  int64_t in_middle_ns = 0;
  for (size_t stack = 0; stack < 40; ++stack) {
    spans += coarse_.samples[stack].spans.size();
    in_middle_ns += time_in(coarse_, stack, 90 * kSecond, 100 * kSecond);
    EXPECT_TRUE(std::ranges::is_sorted(coarse_.samples[stack].spans, {}, &Span::start_ns));
  }
  EXPECT_LE(spans, kMost + 40);
  EXPECT_NEAR(static_cast<double>(in_middle_ns), 10 * kSecond, 200 * kMs);
  expect_exact(0, kLength);
  expect_exact(0, 2 * kSecond);
  expect_exact(kCallStart, kCallStart + (7 * kMs));
  expect_exact(kCallStart, kCallEnd);
  expect_exact(kLength - (900 * kMs), kLength - (890 * kMs));
}

}  // namespace
}  // namespace nexus::profile
