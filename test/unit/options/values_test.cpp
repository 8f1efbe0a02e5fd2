#include "options/values.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <string>

namespace nexus::options {
namespace {

using testing::HasSubstr;

template <class Value>
Value parsed(std::string_view text) {
  Value value{};
  base::Message error;
  EXPECT_TRUE(parse(text, value, error)) << text << ": " << error.view();
  return value;
}

template <class Value>
std::string refusal(std::string_view text) {
  Value value{};
  base::Message error;
  EXPECT_FALSE(parse(text, value, error)) << text;
  return std::string(error.view());
}

TEST(Duration, TakesEveryUnitAndFractions) {
  const std::pair<const char*, uint64_t> cases[] = {{"7ns", 7},
                                                    {"7us", 7'000},
                                                    {"7ms", 7'000'000},
                                                    {"7s", 7'000'000'000},
                                                    {"0", 0},
                                                    {"1.5m", 90'000'000'000},
                                                    {".25ms", 250'000},
                                                    {"2h", 7'200'000'000'000},
                                                    {"0.000000001s", 1},
                                                    {"0.1s", 100'000'000},
                                                    {"5.ms", 5'000'000},
                                                    {"1.00000000000000000000001us", 1'000}};
  for (const auto& [text, ns] : cases) EXPECT_EQ(parsed<Duration>(text).ns, ns) << text;
}

TEST(Keep, TakesAWordOrADuration) {
  EXPECT_TRUE(parsed<Keep>("all").is_all());
  EXPECT_TRUE(parsed<Keep>("slow").slow_calls);
  EXPECT_EQ(parsed<Keep>("2ms").last_ns, 2'000'000);
  for (const char* text : {"", "0s", "fast"})
    EXPECT_THAT(refusal<Keep>(text), HasSubstr("is not all, slow or a duration"));
}

TEST(Memory, TakesAModeOrASize) {
  EXPECT_FALSE(parsed<Memory>("off").is_on);
  const std::pair<const char*, uint64_t> cases[] = {{"on", 0},        {"all", 1},        {"100B", 100},
                                                    {"64KiB", 65536}, {"3MiB", 3 << 20}, {"1GiB", 1 << 30}};
  for (const auto& [text, interval] : cases) {
    EXPECT_TRUE(parsed<Memory>(text).is_on) << text;
    EXPECT_EQ(parsed<Memory>(text).interval, interval) << text;
  }
  for (const char* text : {"", "0B", "2GiB", "1.5MiB", "-1KiB", "99999999999999999999B", "KiB"})
    EXPECT_THAT(refusal<Memory>(text), HasSubstr("is not off, on, all, or a whole size"));
  EXPECT_THAT(refusal<Memory>("2MB"), HasSubstr("did you mean '2MiB'?"));
  EXPECT_THAT(refusal<Memory>("4096"), HasSubstr("did you mean '4096B'?"));
  EXPECT_THAT(refusal<Memory>("al"), HasSubstr("did you mean 'all'?"));
}

TEST(Duration, ATinyOneIsNotTakenForUnset) { EXPECT_EQ(parsed<Duration>("0.1ns").ns, 1U); }

TEST(Duration, RefusesWhatIsNotOne) {
  for (const char* text : {"", "ms", ".s", "-1s", "1.2.3s", "1e3ms", "5 ms"}) {
    EXPECT_THAT(refusal<Duration>(text), HasSubstr("is not a duration"));
  }
  EXPECT_THAT(refusal<Duration>("999999999h"), HasSubstr("too long"));
  EXPECT_THAT(refusal<Duration>(std::string(400, '9') + "ns"), HasSubstr("too long"));
}

TEST(Duration, SuggestsTheUnitThatWasMeant) {
  const std::pair<const char*, const char*> cases[] = {
      {"5", "5ms"},       {"5sec", "5s"},     {"5msec", "5ms"},  {"5min", "5m"},
      {"5hours", "5h"},   {"5 ms", "5ms"},    {"5MS", "5ms"},    {"5µs", "5us"},
      {"5seconds", "5s"}, {"5millis", "5ms"}, {"5micros", "5us"}};
  for (const auto& [text, meant] : cases) {
    EXPECT_THAT(refusal<Duration>(text), HasSubstr(std::string("did you mean '") + meant + "'?"));
  }
}

TEST(Counts, HoldToTheirRange) {
  EXPECT_EQ(parsed<Rate>("1").hz, 1U);
  EXPECT_TRUE(parsed<Rate>("auto").is_auto);
  EXPECT_FALSE(parsed<Rate>("1000").is_auto);
  EXPECT_EQ(parsed<Rate>("20000").hz, 20'000U);
  EXPECT_EQ(parsed<Depth>("4096").frames, 4096U);
  EXPECT_THAT(refusal<Depth>("4097"), HasSubstr("from 1 to 4096"));
  for (const char* text : {"", "0", "20001", "-5", "1k", "1.5", "4294967297", "18446744073709551617"}) {
    EXPECT_THAT(refusal<Rate>(text), HasSubstr("from 1 to 20000"));
  }
}

TEST(TraceMode, HasTwoSpellingsEach) {
  EXPECT_EQ(name_of(parsed<TraceMode>("EmitWithTimestamp")), "timestamp");
  EXPECT_EQ(name_of(parsed<TraceMode>("Emit")), "emit");
  EXPECT_EQ(name_of(parsed<TraceMode>("NoEmit")), "none");
  EXPECT_EQ(parsed<TraceMode>("none"), TraceMode::None);
  EXPECT_EQ(refusal<TraceMode>("timestmap"),
            "unknown value 'timestmap'; expected timestamp, emit or none; did you mean 'timestamp'?");
}

TEST(TraceMode, SwitchingItOffIsPointedToNone) {
  EXPECT_THAT(refusal<TraceMode>("off"), HasSubstr("did you mean 'none'?"));
}

TEST(Switch, TakesTheUsualSpellings) {
  for (const char* text : {"on", "1", "true"}) EXPECT_TRUE(parsed<bool>(text));
  for (const char* text : {"off", "0", "false"}) EXPECT_FALSE(parsed<bool>(text));
}

TEST(Switch, NeverSuggestsTheOpposite) {
  EXPECT_THAT(refusal<bool>("no"), HasSubstr("did you mean 'off'?"));
  EXPECT_THAT(refusal<bool>("yes"), HasSubstr("did you mean 'on'?"));
  EXPECT_THAT(refusal<bool>("FALSE"), HasSubstr("did you mean 'off'?"));
}

TEST(Signal, TakesNamesAndNumbers) {
  EXPECT_EQ(parsed<Signal>("PROF").number, SIGPROF);
  EXPECT_EQ(parsed<Signal>("SIGUSR2").number, SIGUSR2);
  EXPECT_EQ(parsed<Signal>("RTMIN+3").number, SIGRTMIN + 3);
  EXPECT_EQ(parsed<Signal>(std::to_string(SIGRTMAX)).number, SIGRTMAX);
}

TEST(Signal, RefusesThoseThatCannotServe) {
  for (const char* text : {"KILL", "SEGV", "9", "11", "0", "32", "65", "RTMIN+99", ""}) {
    EXPECT_THAT(refusal<Signal>(text), HasSubstr("expected URG"));
  }
}

}  // namespace
}  // namespace nexus::options
