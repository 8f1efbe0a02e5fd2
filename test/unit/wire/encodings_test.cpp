#include <gtest/gtest.h>

#include <bit>
#include <memory>
#include <random>
#include <tuple>

#include "wire/histogram.h"
#include "wire/trace_event.h"
#include "wire/unwind_rule.h"

namespace nexus::wire {
namespace {

TEST(Histogram, ShortDurationsAreExact) {
  for (uint64_t duration = 1; duration < 64; ++duration) EXPECT_EQ(middle_of(bucket_of(duration)), duration);
}

TEST(Histogram, MiddleIsCloseToEveryMember) {
  std::mt19937_64 random(1);
  for (int bits = 0; bits < static_cast<int>(std::bit_width(kLongestDuration)); ++bits) {
    const uint64_t power = uint64_t{1} << bits;
    for (const uint64_t duration : {power, power + (random() % power), (2 * power) - 1}) {
      const auto exact = static_cast<double>(duration);
      ASSERT_LT(bucket_of(duration), kBuckets);
      EXPECT_LE(bucket_of(duration - 1), bucket_of(duration));
      EXPECT_EQ(bucket_of(middle_of(bucket_of(duration))), bucket_of(duration));
      EXPECT_NEAR(static_cast<double>(middle_of(bucket_of(duration))), exact, 0.016 * exact);
    }
  }
}

TEST(Histogram, ShortDurationsHaveTheSameBuckets) {
  for (uint32_t duration = 0; duration < kShortDurations; duration += 1 + (duration >> 12))
    ASSERT_EQ(bucket_of_short(duration), bucket_of(duration));
  EXPECT_EQ(bucket_of_short(kShortDurations - 1), bucket_of(kShortDurations - 1));
}

TEST(TraceEvent, FieldsDoNotSpillIntoEachOther) {
  for (const EventKind kind : {EventKind::Enter, EventKind::Resume, EventKind::Note}) {
    for (const uint32_t function : {0U, 12345U, uint32_t{kMaxTracedFunctions - 1}}) {
      for (const uint64_t count : {uint64_t{0}, kCountMask, ~uint64_t{0}}) {
        const uint64_t event = make_event(kind, function, count);
        EXPECT_EQ(std::tuple(kind_of(event), function_of(event), count_of(event, count)),
                  std::tuple(kind, function, count));
      }
    }
  }
}

TEST(TraceEvent, CountIsRecoveredAcrossAWrap) {
  constexpr uint64_t kMinute = 180'000'000'000;  // at 3 GHz
  for (const uint64_t now : {(kCountMask + 1) * 7, ((kCountMask + 1) * 7) - 1, 0x1234'5678'9abc'def0UL}) {
    for (const uint64_t count : {now, now - 1, now + 1, now - (5 * kMinute), now + (kMinute / 6)}) {
      EXPECT_EQ(count_of(make_event(EventKind::Exit, 99, count), now), count);
    }
  }
}

class Rules : public testing::Test {
 protected:
  static constexpr uint64_t kKey = 0xffff'8765'4321;
  static constexpr Rule kRule{false, 3, 2, Rule::Return::BelowBase};

  bool has_rule(uint64_t key) { return RuleTable::decode(table->entry(key), key, found); }

  std::unique_ptr<RuleTable> table = std::make_unique<RuleTable>();
  Rule found{};
};

TEST_F(Rules, SurviveEncodingAtTheirLimits) {
  const auto fields = [](const Rule& rule) {
    return std::tuple(rule.from_fp, rule.base_words, rule.saved_fp_words, rule.return_address);
  };
  for (const Rule& rule : {kRule,
                           {true, 0, 0, Rule::Return::AboveSavedFp},
                           {false, Rule::kMaxBaseWords, 0, Rule::Return::InLinkRegister},
                           {false, 0, Rule::kMaxSavedFpWords, Rule::Return::BelowBase},
                           {false, 0, 0, Rule::Return::None}}) {
    table->publish(kKey, rule);
    ASSERT_TRUE(has_rule(kKey));
    EXPECT_EQ(fields(found), fields(rule));
  }
}

TEST_F(Rules, PlainEntryIsItsKeyAndNoRule) {
  table->publish_plain(kKey);
  EXPECT_EQ(table->entry(kKey), kKey);
  EXPECT_FALSE(has_rule(kKey));
}

TEST_F(Rules, ServeNoOtherKey) {
  table->publish(kKey, kRule);
  for (int bit = 0; bit < 64; ++bit) EXPECT_FALSE(has_rule(kKey ^ uint64_t{1} << bit)) << bit;
}

TEST_F(Rules, NewestOfTwoRivalsWins) {
  table->publish(kKey, kRule);
  table->publish(kKey - 0x1'0000, kRule);
  EXPECT_FALSE(has_rule(kKey));
  EXPECT_TRUE(has_rule(kKey - 0x1'0000));
}

TEST_F(Rules, KeyBeyond48BitsIsNotPublished) {
  table->publish(kKey | uint64_t{1} << 48, kRule);
  table->publish_plain(kKey | uint64_t{1} << 63);
  EXPECT_EQ(table->entry(kKey), 0U);
}

TEST_F(Rules, AreGoneOnceCleared) {
  table->publish(kKey, kRule);
  table->clear();
  EXPECT_FALSE(has_rule(kKey));
}

}  // namespace
}  // namespace nexus::wire
