#include <gtest/gtest.h>

#include "profile/comments.h"
#include "profile/folded_writer.h"
#include "read_bytes.h"

namespace nexus::profile {
namespace {

std::string stacks_in(std::string_view text) { return to_folded(read_valid(text).profile); }

std::string calls_in(std::string_view text) {
  std::string lines;
  for (const CallStats& stats : read_valid(text).profile.calls) lines += to_comment(stats) + "\n";
  return lines;
}

TEST(FoldedStacks, AddUpAndKeepSpacesInNames) {
  EXPECT_EQ(stacks_in("main;operator new 2\nWeb Content;run 1\nmain;operator new 3\nmain 4"),
            "Web Content;run 1\nmain 4\nmain;operator new 5\n");
}

TEST(FoldedStacks, LeaveOutANegativeSum) {
  Profile profile = read_valid("main;grew 2\nmain;shrank 3\n").profile;
  profile.samples[1].values = {-3};
  EXPECT_EQ(stacks_in(to_folded(profile)), "main;grew 2\n");
}

TEST(FoldedStacks, ALineLikeAMessageCountsOnlyIfItsFrameIsKnown) {
  const Reading reading = read_valid("Items done: 9\nWeb Content;run 1\nWeb Content 2\nstep 1; took 5\n");
  EXPECT_EQ(to_folded(reading.profile), "Web Content;run 1\nWeb\\x20Content 2\n");
  EXPECT_EQ(reading.skipped.count, 2U);
  EXPECT_EQ(reading.skipped.first, 1U);
}

TEST(FoldedStacks, MayHaveSpacesAfterEverySemicolon) {
  EXPECT_EQ(stacks_in("main; a 1\nmain; a; b 2\n"), "main;a 1\nmain;a;b 2\n");
}

TEST(FoldedStacks, ACountThatCouldMeanTwoThingsIsRefused) {
  for (const std::string count : {"1.2.3", "1,234", "-3", "1e3", "99999999999999999999"}) {
    EXPECT_EQ(error_of("a;b 1\na;c " + count + "\n"),
              "line 2: the count " + count + " is not a plain number below 2^62");
  }
  EXPECT_EQ(error_of("a;b 1\na;c 1.000\n"),
            "line 2: the count 1.000 may be a fraction or have a thousands separator; write 1.0000 or 1000");
  EXPECT_TRUE(error_of("a;b 1 2\na;c 3 4\n").starts_with("each stack has two counts"));
}

TEST(FoldedStacks, MayHaveFractions) {
  EXPECT_EQ(stacks_in("a;b 1.5\na;c 2\na;b 0.75\na 0.0000015\n"), "a 0.000002\na;b 2.25\na;c 2.0\n");
  EXPECT_EQ(stacks_in("a;b 1.250\na;c 2.000\n"), "a;b 1.25\na;c 2.0\n");
  EXPECT_EQ(stacks_in("a;b 1.250\na;c 2\na;d 0.125\n"), "a;b 1.25\na;c 2.0\na;d 0.1250\n");
  EXPECT_EQ(stacks_in("a;b 2.0\nidle 1.5\n"), "a;b 2.0\nidle 1.5\n");
  EXPECT_EQ(error_of("a;b 0.5\na;c 5000000000000\n"), "the counts add up to 2^62 millionths or more");
}

TEST(FoldedStacks, AMessageWithAFractionLeavesTheCountsWhole) {
  const Reading reading = read_valid("main;f 2\nelapsed 1.5\n");
  EXPECT_EQ(reading.profile.sample_types[0].unit, "count");
  EXPECT_EQ(reading.skipped.count, 1U);
}

TEST(FoldedStacks, OtherTextIsNotTakenForThem) {
  EXPECT_TRUE(error_of("Chapter 1\nIt was a dark night.\nThe end.\n").starts_with("not a pprof profile"));
}

TEST(FoldedStacks, AControlCharacterDoesNotMakeThemPprof) {
  EXPECT_EQ(stacks_in("main;main;main;bell\a 1\n"), "main;main;main;bell\\x07 1\n");
}

TEST(FoldedStacks, MayBeUtf16) {
  using std::operator""sv;
  EXPECT_EQ(stacks_in("\xff\xfem\0;\0\xe9\0 \0002\0\r\0\n\0"sv), "m;é 2\n");
  EXPECT_EQ(stacks_in("\xfe\xff\0m\0;\xd8\x3e\xdd\x8a\0 \0002"sv), "m;🦊 2\n");
  for (const std::string_view cut : {"x"sv, "\x3e\xd8"sv, "\x3e\xd8\x8a"sv})
    EXPECT_EQ(stacks_in(std::string("\xff\xfem\0;\0f\0 \0002\0\n\0"sv).append(cut)), "m;f 2\n");
  EXPECT_EQ(error_of("\xff\xfe\x8a\xddm\0"sv), "malformed UTF-16 text");
}

TEST(TraceLog, GivesSelfTimePerStackAndThread) {
  const Reading reading = read_valid(
      "[1] [0.000000000] enter main\n"
      "[1] [0.000000010]   enter f\n"
      "[2] [0.000000015] enter f\n"
      "[1] [0.000000040]   throw f (30ns)\n"
      "[2] [0.000000022] exit f (7ns)\n"
      "[1] [0.000000100] exit main (100ns)\n");
  EXPECT_EQ(to_folded(reading.profile), "f 7\nmain 70\nmain;f 30\n");
  EXPECT_EQ(reading.profile.label_sets[reading.profile.samples.back().label_set][0].number, 2);
}

TEST(TraceLog, CountsRecursiveCallsButTheirTimeOnce) {
  EXPECT_EQ(calls_in("[1] [0.000000000] enter f\n[1] [0.000000010]   enter f\n"
                     "[1] [0.000000030]   exit f (20ns)\n[1] [0.000000050] exit f (50ns)\n"),
            "calls=2 total_ns=50 min_ns=20 p50_ns=20 p90_ns=50 p99_ns=50 max_ns=50 function=f\n");
}

TEST(TraceLog, ACoroutineIsOneCallThatRunsInStretches) {
  const std::string log =
      "[1] [0.000000000] enter task\n[1] [0.000000005] suspend task (5ns)\n"
      "[2] [0.000000100] resume task\n[2] [0.000000107] exit task (7ns)\n";
  EXPECT_EQ(stacks_in(log), "task 12\n");
  EXPECT_EQ(calls_in(log), "calls=1 function=task\n");
}

TEST(TraceLog, AnOpenCallLastsUntilTheLogEnds) {
  EXPECT_EQ(
      stacks_in("[1] [0.000000000] enter hang\n[2] [0.000000010] enter f\n[2] [0.000000090] exit f (80ns)\n"),
      "f 80\nhang 90\n");
}

TEST(TraceLog, SurvivesLostLines) {
  const Reading reading = read_valid(
      "[1] [0.000000001] exit earlier (1ns)\n[1] [0.000000010] enter main\n"
      "[1] [0.000000020]   enter f\n[1] [0.000000050] exit main (40ns)\n[1] [0.000000060] exit f (1ns)\n");
  EXPECT_EQ(to_folded(reading.profile), "main 10\nmain;f 30\n");
  EXPECT_EQ(reading.skipped.count, 2U);
}

TEST(TraceLog, TwoRunsInOneFileAddUp) {
  const std::string run =
      "[1] [0.000000000] enter main\n[1] [0.000000005]   enter f\n[1] [0.000000009]   exit f (4ns)\n";
  EXPECT_EQ(stacks_in(run + run), "main 10\nmain;f 8\n");
}

TEST(TraceLog, KeepsBracketsThatArePartOfAName) {
  EXPECT_EQ(stacks_in("[1] [0.0] enter F::operator()\n[1] [0.000000003] exit F::operator() (3ns)\n"),
            "F::operator() 3\n");
}

TEST(Comments, UnknownKeysAreSkipped) {
  const auto stats = parse_calls_comment("calls=4 colour=red kept=1 function=a function=b");
  EXPECT_EQ(stats, (CallStats{.function = "a function=b", .calls = 4, .kept = 1, .timing = {}}));
  EXPECT_EQ(parse_sampling_comment("rate_hz=5 new=1 lost=2"), (Sampling{.rate_hz = 5, .lost = 2}));
  const std::string allocating = "calls=4 allocs=7 alloc_bytes=96 function=f";
  EXPECT_EQ(to_comment(parse_calls_comment(allocating).value_or(CallStats{})), allocating);
  EXPECT_FALSE(parse_calls_comment("calls=many function=f"));
}

}  // namespace
}  // namespace nexus::profile
