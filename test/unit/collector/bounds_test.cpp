// Past a budget the lightest stacks are merged. Totals, heavy stacks and leaves stay.
#include <random>

#include "profile/holders.h"
#include "profile/lightest_stacks.h"
#include "recorded_process.h"
#include "report/flame_page.h"

namespace nexus::collector {
namespace {

std::vector<uint32_t> random_stack(std::mt19937_64& random, size_t depth) {
  std::vector<uint32_t> stack(depth);
  for (uint32_t& frame : stack) frame = random() % 8;
  return stack;
}

size_t size_of(const std::vector<profile::Sample>& samples) {
  size_t size = 0;
  for (const profile::Sample& sample : samples) size += profile::size_in_frames(sample);
  return size;
}

profile::Profile bushy_profile(uint64_t seed, size_t count, size_t depth) {
  std::mt19937_64 random(seed);
  profile::Profile profile;
  profile.sample_types = {{"cpu", "nanoseconds"}, {"alloc_space", "bytes"}};
  for (uint32_t index = 0; index < 10; ++index) {
    profile.functions.push_back({std::string(1, static_cast<char>('a' + index)), {}, {}, 0});
    profile.locations.push_back({std::nullopt, 0, {{index, 0}}});
  }
  for (size_t index = 0; index < count; ++index)
    profile.samples.push_back({random_stack(random, 1 + (random() % depth)), {10, 1}, 0});
  return profile;
}

std::map<char, int64_t> by_leaf(const profile::Profile& profile) {
  std::map<char, int64_t> leaves;
  for (const auto& [stack, value] : stacks_of(profile, "cpu")) leaves[stack.back()] += value;
  return leaves;
}

TEST(LightestStacks, KeepTheirTotalsAndLeavesAndWhatIsHeavyInAnyType) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    profile::Profile whole = bushy_profile(seed, 1000, 30);
    whole.samples.push_back({{8, 1, 2, 3}, {1000, 0}, 0});
    whole.samples.push_back({{9, 3, 2, 1}, {0, 100}, 0});
    profile::Profile merged = whole;
    for (const size_t budget : {20'000, 8'000}) {
      profile::merge_lightest_stacks(merged, budget);
      EXPECT_LE(size_of(merged.samples), budget);
      EXPECT_GT(size_of(merged.samples), budget / 10);
      EXPECT_EQ(by_leaf(merged), by_leaf(whole));
      EXPECT_EQ(profile::total_of(merged, 1), 1100);
      EXPECT_EQ(stacks_of(merged, "cpu")["d;c;b;i"], 1000);
      EXPECT_EQ(stacks_of(merged, "alloc_space")["b;c;d;j"], 100);
    }
    // Whatever is left of a stack is the start and the end of a true one.
    const Stacks truth = stacks_of(whole, "cpu");
    for (const auto& [stack, value] : stacks_of(merged, "cpu")) {
      const size_t marker = stack.find(profile::kMerged);
      const std::string callers = stack.substr(0, marker);
      EXPECT_TRUE(marker == std::string::npos
                      ? truth.contains(stack)
                      : std::ranges::any_of(truth,
                                            [&](const auto& each) {
                                              return each.first.starts_with(callers) &&
                                                     each.first.back() == stack.back();
                                            }))
          << stack;
    }
  }
}

TEST(LightestStacks, FitWhateverTheLabels) {
  profile::Profile profile = bushy_profile(1, 5000, 3);
  for (int64_t number = 0; profile::Sample & sample : profile.samples) {
    sample.label_set = static_cast<uint32_t>(profile.label_sets.size());
    profile.label_sets.push_back({{"state", "blocked", {}, {}}, {"request", {}, ++number, {}}});
  }
  profile::merge_lightest_stacks(profile, 5000);
  EXPECT_LE(size_of(profile.samples), 5000);
  EXPECT_EQ(profile::total_of(profile, 0), 50'000);
  for (const profile::Sample& sample : profile.samples)
    EXPECT_TRUE(profile::is_blocked(profile.label_sets[sample.label_set]));
}

TEST(LightestStacks, NeverShowAHoldersLeafAsTheWaitersOwn) {
  for (const std::string_view marker : {profile::kHeldBy, profile::kWokenBy}) {
    profile::Profile profile = bushy_profile(1, 2000, 10);
    profile.functions[8].name = marker;
    for (profile::Sample& sample : profile.samples) sample.locations.insert(sample.locations.begin(), {9, 8});
    profile::merge_lightest_stacks(profile, 5000);
    for (const auto& [stack, value] : stacks_of(profile, "cpu"))
      EXPECT_TRUE(stack.ends_with(" by];j") || stack.ends_with("[merged]")) << stack;
  }
}

TEST(LightestStacks, LeaveAPageAloneThatFits) {
  EXPECT_EQ(report::flame_page(bushy_profile(1, 120'000, 3), "title", {}).find("\"[merged]\""),
            std::string::npos);
}

TEST(LightestStacks, AreMergedInABaselineToo) {
  RecordedProcess process;
  Recording& totals = process.open(Selection(Selection::Kind::MemoryByCalls, kMemory));
  std::mt19937_64 random(1);
  const auto allocate = [&](size_t count) {
    for (std::string stack(1000, 'a'); count-- != 0;) {
      for (size_t depth = 0; depth < 8; ++depth) stack[depth] = static_cast<char>('a' + (random() % 8));
      process.add({}, {allocation(stack, {}, random(), 1)});
    }
  };
  allocate(4000);
  const Recording::Baseline baseline = totals.baseline();
  allocate(2500);
  const Snapshot change = totals.snapshot({}, baseline);
  EXPECT_THAT(change.remarks.notes, testing::Contains(testing::HasSubstr("[merged]")));
  int64_t objects = 0;
  for (const profile::Sample& row : change.sums.rows) objects += std::abs(row.values[0]);
  EXPECT_EQ(objects, 2500);
}

TEST(LightestStacks, BoundAPage) {
  profile::Profile profile = bushy_profile(1, 30'000, 200);
  // Each of these locations has four frames.
  for (profile::Location& location : profile.locations) location.lines.resize(4, location.lines[0]);
  const std::string page = report::flame_page(profile, "title", {});
  EXPECT_LT(page.size(), 20'000'000);
  EXPECT_NE(page.find(absl::StrCat("\"", std::string(profile::kMerged), "\"")), std::string::npos);
}

TEST(Sums, StayWithinTheirBudgetAndAFreeFindsItsRow) {
  constexpr size_t kBudget = 50'000;
  Sums sums(kBudget);
  HeapLedger heap(sums);
  std::mt19937_64 random(1);
  std::vector<Sums::RowHandle> blocks;
  for (int count = 0; count < 5000; ++count) {
    std::vector<uint32_t> stack = random_stack(random, 20);
    for (uint32_t& frame : stack) frame = sums.frame_index(Frame{nullptr, frame + 1});
    const uint32_t row = sums.add({stack, std::vector<int64_t>(Values().size()), 0});
    heap.acquire(row, {1, 10});
    blocks.push_back(sums.handle_of(row));
    if (sums.keep_within_budget()) heap.find_changed_rows();
    ASSERT_LE(size_of(sums.table().rows), kBudget);
  }
  EXPECT_TRUE(sums.has_merged());
  for (const Sums::RowHandle& block : blocks) heap.release(*block, {1, 10});
  int64_t peak = 0;
  for (const profile::Sample& row : sums.table().rows) {
    EXPECT_EQ(row.values[kBytesInUse], 0);
    peak += row.values[kPeakBytes];
  }
  EXPECT_EQ(peak, 50'000);
}

TEST(Sums, ShareOneBudgetAndTheLargerGivesWay) {
  Sums small(50'000);
  Sums large(50'000);
  std::mt19937_64 random(1);
  for (int count = 0; count < 1000; ++count) {
    Sums& sums = count % 5 == 0 ? small : large;
    std::vector<uint32_t> stack = random_stack(random, 20);
    for (uint32_t& frame : stack) frame = sums.frame_index(Frame{nullptr, frame + 1});
    sums.add({stack, {1}, 0});
    sums.keep_within_budget();
  }
  EXPECT_TRUE(large.has_merged());
  EXPECT_FALSE(small.has_merged());
}

}  // namespace
}  // namespace nexus::collector
