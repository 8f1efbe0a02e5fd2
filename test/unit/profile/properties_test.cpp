#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "profile/folded_writer.h"
#include "profile/frame_table.h"
#include "profile/gzip.h"
#include "profile/merger.h"
#include "profile/pprof_writer.h"
#include "profile/proto_fields.h"
#include "random_profile.h"
#include "read_bytes.h"

namespace nexus::profile {
namespace {

constexpr uint64_t kSeeds = 300;

using StackSums = std::map<std::vector<std::string>, int64_t>;

// A name gets a suffix only beside its namesakes, so one that is alone in its profile may have one in a sum.
Profile without_namesakes(Profile profile) {
  for (Function& function : profile.functions) function = {name_of(function), {}, {}, 0};
  return profile;
}

void add_stacks(StackSums& sums, const Profile& profile, size_t type) {
  const FrameTable table(profile);
  std::vector<uint32_t> stack;
  for (const Sample& sample : profile.samples) {
    table.names_of(sample, stack);
    std::vector<std::string> names(std::max<size_t>(stack.size(), 1), "[no stack]");
    for (size_t i = 0; i < stack.size(); ++i) names[i] = table.names()[stack[i]];
    if (sample.values[type] != 0) sums[names] += sample.values[type];
  }
}

StackSums stacks_of(const Profile& profile, size_t type) {
  StackSums sums;
  add_stacks(sums, profile, type);
  return sums;
}

Profile merged(const std::vector<Profile>& profiles) {
  Merger merger;
  for (const Profile& profile : profiles) EXPECT_TRUE(merger.add(profile).ok());
  return std::move(merger).finish();
}

TEST(Pprof, WritingThenReadingIsTheIdentity) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Profile profile = RandomProfile(seed).make();
    ASSERT_TRUE(read_valid(to_pprof(profile)).profile == profile) << "seed " << seed;
    ASSERT_TRUE(read_valid(*gzip(to_pprof(profile))).profile == profile) << "seed " << seed;
  }
}

TEST(Pprof, AFileThatIsCutAnywhereIsRefused) {
  const std::string raw = to_pprof(RandomProfile(1).make());
  for (const std::string& whole : {raw, *gzip(raw)}) {
    for (size_t size = 0; size < whole.size(); ++size) {
      ASSERT_FALSE(read_bytes(whole.substr(0, size)).ok()) << size << " of " << whole.size() << " bytes";
    }
  }
}

TEST(Pprof, HasOnlyTheTopLevelFieldsThatPerfettoKnows) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const std::string bytes = to_pprof(RandomProfile(seed).make());
    for (ProtoFields fields(bytes); fields.next();) ASSERT_LE(fields.number(), 14) << "seed " << seed;
  }
}

TEST(Folded, WritingThenReadingKeepsEveryStackAndCount) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Profile profile = RandomProfile(seed).make();
    if (total_of(profile, 0) == 0) continue;
    const Reading again = read_valid(to_folded(profile));
    ASSERT_EQ(stacks_of(again.profile, 0), stacks_of(profile, 0)) << "seed " << seed;
    ASSERT_EQ(again.skipped.count, 0U);
  }
}

TEST(Merging, KeepsTheTotalOfEveryStackAndFunction) {
  for (uint64_t seed = 0; seed < kSeeds; seed += 3) {
    std::vector<Profile> parts;
    StackSums stacks;
    std::map<std::string, uint64_t> calls;
    for (const uint64_t part : {seed, seed + 1, seed + 2, seed}) {
      add_stacks(stacks, without_namesakes(parts.emplace_back(RandomProfile(part).make())), 1);
      for (const CallStats& stats : parts.back().calls) calls[stats.function] += stats.calls;
    }
    const Profile sum = merged(parts);
    ASSERT_EQ(stacks_of(without_namesakes(sum), 1), stacks) << "seed " << seed;
    ASSERT_EQ(sum.calls.size(), calls.size());
    for (const CallStats& stats : sum.calls) ASSERT_EQ(stats.calls, calls[stats.function]);
  }
}

TEST(Merging, AddsNothingForTheSameProgramAtAnotherAddress) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Profile first = RandomProfile(seed).make();
    Profile moved = first;
    constexpr uint64_t kShift = 0x7000'0000;
    for (Mapping& mapping : moved.mappings) {
      mapping.start += kShift;
      mapping.limit += kShift;
    }
    for (Location& location : moved.locations) location.address += location.mapping ? kShift : 0;
    ASSERT_TRUE(merged({first, moved}) == merged({first, first})) << "seed " << seed;
    ASSERT_EQ(merged({first, moved}).samples.size(), merged({first}).samples.size());
  }
}

TEST(Merging, GivesAllSamplesOverAllTimeAsTheRate) {
  Profile fast = read_valid("main;f 1000\n").profile;
  Profile slow = read_valid("main;f 250\n").profile;
  fast.sampling = Sampling{.rate_hz = 1000, .lost = 1};
  slow.sampling = Sampling{.rate_hz = 250, .lost = 2};
  EXPECT_EQ(merged({fast, slow}).sampling, (Sampling{.rate_hz = 625, .lost = 3}));
}

TEST(Merging, RefusesASumThatWouldOverflow) {
  const Profile huge = read_valid("main;f 4000000000000000000\n").profile;
  Merger merger;
  EXPECT_TRUE(merger.add(huge).ok());
  EXPECT_FALSE(merger.add(huge).ok());
  EXPECT_EQ(total_of(std::move(merger).finish(), 0), 4'000'000'000'000'000'000);
}

CallStats timed(const std::vector<uint64_t>& durations) {
  Timing timing;
  for (const uint64_t ns : durations) {
    timing.total_ns += ns;
    timing.min_ns = timing.max_ns == 0 ? ns : std::min(timing.min_ns, ns);
    timing.max_ns = std::max(timing.max_ns, ns);
    timing.histogram.add(ns, 1);
    note_slow_call(timing.slowest, {0, ns, 1, ""});
  }
  return {.function = "f", .calls = durations.size(), .kept = {}, .timing = timing};
}

TEST(Calls, MergedPercentilesAreThoseOfAllCalls) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<uint64_t> all;
    CallStats sum = timed({});
    for (int part = 0; part < 4; ++part) {
      std::vector<uint64_t> durations(1 + (random() % 200));
      for (uint64_t& ns : durations) ns = 1 + (random() >> (30 + (8 * part)));
      add_calls(sum, timed(durations));
      all.insert(all.end(), durations.begin(), durations.end());
    }
    std::sort(all.begin(), all.end());
    const Timing timing = sum.timing.value_or(Timing{});
    const Percentiles ranks = percentiles_of(timing).value_or(Percentiles{});
    for (const auto& [percent, found] :
         {std::pair(50U, ranks.p50_ns), {90U, ranks.p90_ns}, {99U, ranks.p99_ns}}) {
      const auto exact = static_cast<double>(all[((all.size() * percent) - 1) / 100]);
      ASSERT_NEAR(static_cast<double>(found), exact, exact * 0.002) << "seed " << seed;
    }
    ASSERT_EQ(timing.min_ns, all.front());
    ASSERT_EQ(timing.slowest.size(), std::min(all.size(), kSlowestCalls));
    ASSERT_EQ(timing.slowest.back().duration_ns, all[all.size() - timing.slowest.size()]);
  }
}

TEST(Calls, HaveNoTimesOnceSomeWereNotTimed) {
  CallStats sum = timed({5, 7});
  add_calls(sum, {.function = "f", .calls = 3, .kept = 1, .timing = {}});
  EXPECT_EQ(sum, (CallStats{.function = "f", .calls = 5, .kept = 3, .timing = {}}));
}

}  // namespace
}  // namespace nexus::profile
