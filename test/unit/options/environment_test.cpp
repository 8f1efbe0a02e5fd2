#include "options/environment.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

namespace nexus::options {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class NexusOptions : public testing::Test {
 protected:
  // The settled settings of `function`.
  Settings read(std::string_view text, std::string_view function = "f", Settings settings = {}) {
    warnings.clear();
    environment = std::make_unique<Environment>();
    environment->read(text, [](std::string_view line) { warnings.emplace_back(line); });
    environment->apply(settings, function);
    Key loser{};
    base::Message error;
    if (!settings.settle(loser, error)) warnings.emplace_back(error.view());
    return settings;
  }

  static inline std::vector<std::string> warnings;
  std::unique_ptr<Environment> environment;
};

TEST_F(NexusOptions, DefaultsAreAsDocumented) {
  const Settings settings = read("");
  EXPECT_EQ(settings.hz.hz, 1000U);
  EXPECT_TRUE(settings.hz.is_auto);
  EXPECT_EQ(settings.threads, Threads::All);
  EXPECT_EQ(settings.clock, Clock::Cpu);
  EXPECT_EQ(settings.max_depth.frames, 256U);
  EXPECT_EQ(settings.flush_interval.ns, 1'000'000'000U);
  EXPECT_EQ(settings.signal.number, 32);
  EXPECT_TRUE(settings.timing && settings.profile && !settings.quiet);
}

TEST_F(NexusOptions, ItemsArePartedBySpacesOrCommas) {
  const Settings settings = read(" hz=5,, clock=wall\tquiet\r\ndebug=guards,debug=log ");
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(settings.hz.hz, 5U);
  EXPECT_EQ(settings.clock, Clock::Wall);
  EXPECT_TRUE(settings.quiet && settings.debug.guards && settings.debug.log);
}

TEST_F(NexusOptions, ValuesMayBeQuoted) {
  EXPECT_EQ(read(R"(dir="a b,c='d'" hz=5)").dir.text, "a b,c='d'");
  EXPECT_EQ(read(R"(dir='say "x"')").dir.text, R"(say "x")");
  EXPECT_EQ(read("dir=/home/o'brien/n=5@x").dir.text, "/home/o'brien/n=5@x");
}

TEST_F(NexusOptions, APathMayHoldBothKindsOfQuote) {
  EXPECT_EQ(read(R"(dir="it's ""x"", y" hz=5)").dir.text, R"(it's "x", y)");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(NexusOptions, APatternSelectsFunctionsAndTheLaterItemWins) {
  const std::string_view text = "trace=none trace@db::*=emit trace@db::hot=NoEmit hz@db::*=5 hz=7";
  EXPECT_EQ(read(text, "main").trace, TraceMode::None);
  EXPECT_EQ(read(text, "db::scan").trace, TraceMode::Emit);
  EXPECT_EQ(read(text, "db::hot").trace, TraceMode::None);
  EXPECT_EQ(read(text, "db::scan").hz.hz, 7U);
}

TEST_F(NexusOptions, APatternMayNameAnyFunction) {
  EXPECT_EQ(read("hz@main::lambda@12=5", "main::lambda@12").hz.hz, 5U);
  EXPECT_EQ(read(R"(hz@V::operator\==5)", "V::operator=").hz.hz, 5U);
  EXPECT_EQ(read("hz@V::operator===5", "V::operator==").hz.hz, 5U);
  EXPECT_EQ(read("hz@V::operator<=>=5", "V::operator<=>").hz.hz, 5U);
  EXPECT_EQ(read("hz@'V::operator new'=5", "V::operator new").hz.hz, 5U);
  EXPECT_EQ(read("dir@f=n=5").dir.text, "n=5");
}

TEST_F(NexusOptions, ProcessSettingsIgnorePatterns) {
  read("hz@*=5 max_depth=9");
  Settings settings;
  environment->apply(settings);
  EXPECT_EQ(settings.hz.hz, 1000U);
  EXPECT_EQ(settings.max_depth.frames, 9U);
}

TEST_F(NexusOptions, EachBadItemGetsOneWarningAndTheRestHold) {
  const Settings settings =
      read("hz=5 clokc=wall hz=0 quiet@f=on trace@=emit trace_file=%z hz max_depth=9 dir='x");
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("'clokc=wall'"), HasSubstr("did you mean 'clock'?")),
                                    HasSubstr("from 1 to 20000"), HasSubstr("takes no @PATTERN"),
                                    HasSubstr("pattern after @ is empty"), HasSubstr("unknown placeholder"),
                                    HasSubstr("'hz'"), HasSubstr("quote is not closed")));
  EXPECT_EQ(settings.hz.hz, 5U);
  EXPECT_EQ(settings.max_depth.frames, 9U);
}

TEST_F(NexusOptions, AWarningIsOneLineOfText) {
  read("clock='a\nb\x1b'");
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr(R"(a\x0ab\x1b)"), testing::Not(HasSubstr("\n")))));
}

TEST_F(NexusOptions, AnOverlongItemDoesNotTakeTheLaterOnesWithIt) {
  EXPECT_EQ(read("dir=" + std::string(40'000, 'x') + " hz=5").hz.hz, 5U);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("too long")));
}

TEST_F(NexusOptions, ImpliedDefaultsAreSettledAfterOverrides) {
  const Settings slow = read("slower_than=1ms");
  EXPECT_TRUE(slow.clock == Clock::Wall && slow.threads == Threads::Caller);
  EXPECT_EQ(slow.first_write, FirstWrite::Async);
  EXPECT_EQ(read("slower_than=1ms clock=cpu").clock, Clock::Cpu);
  EXPECT_EQ(read("clock=wall").threads, Threads::Caller);
  EXPECT_EQ(read("clock=wall threads=all").threads, Threads::All);

  Settings attribute;
  base::Message error;
  ASSERT_TRUE(attribute.set("slower_than", "1ms", Reach::Attribute, error));
  const Settings lifted = read("slower_than=0", "f", attribute);
  EXPECT_TRUE(lifted.clock == Clock::Cpu && lifted.threads == Threads::All);
}

TEST_F(NexusOptions, LocksNeedTheWallClock) {
  const Settings locks = read("locks=on");
  EXPECT_TRUE(locks.locks && locks.clock == Clock::Wall && locks.threads == Threads::Caller);
  const Settings contradicted = read("locks=on clock=cpu");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("locks=on contradicts clock=cpu")));
  EXPECT_TRUE(!contradicted.locks && contradicted.clock == Clock::Cpu);
}

TEST_F(NexusOptions, WaitsIncludeLocks) {
  const Settings waits = read("waits=on");
  EXPECT_TRUE(waits.waits && waits.locks && waits.clock == Clock::Wall);
  const Settings contradicted = read("waits=on clock=cpu");
  EXPECT_TRUE(!contradicted.waits && !contradicted.locks && contradicted.clock == Clock::Cpu);
}

TEST_F(NexusOptions, SlowerThanWinsAContradiction) {
  const Settings settings = read("slower_than=1ms timing=off");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("contradicts slower_than")));
  EXPECT_TRUE(settings.threads == Threads::Caller && settings.timing);
}

TEST_F(NexusOptions, SlowerThanTakesAllThreadsIfAsked) {
  EXPECT_TRUE(read("slower_than=1ms threads=all").threads == Threads::All);
  EXPECT_TRUE(warnings.empty());
}

}  // namespace
}  // namespace nexus::options
