#include "options/arguments.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace nexus::options {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// "ok", or the index at fault and the message.
std::string verdict(const std::vector<std::string_view>& arguments,
                    decltype(check_profile_arguments)* check = check_profile_arguments) {
  ArgumentError error;
  if (check(arguments, error)) return "ok";
  return std::to_string(error.index) + ": " + error.message.c_str();
}

std::string_view file_of(std::string_view first_argument) {
  std::string_view file;
  Settings settings;
  base::Message error;
  EXPECT_TRUE(read_profile_argument(0, first_argument, file, settings, error)) << error.view();
  return file;
}

TEST(ProfileArguments, AreAFileAndThenOptions) {
  EXPECT_EQ(verdict({}), "ok");
  EXPECT_EQ(verdict({"slow.pb", "slower_than=5ms", "hz=99"}), "ok");
  EXPECT_THAT(verdict({"hz=99", "slow.pb"}), StartsWith("1: 'slow.pb' is not key=value"));
}

TEST(ProfileArguments, OnlyAnIdentifierBeforeTheEqualsSignMakesAnOption) {
  EXPECT_EQ(file_of("hz=5"), "");
  EXPECT_EQ(file_of("./n=5.pb"), "./n=5.pb");
  EXPECT_EQ(file_of("1n=5.pb"), "1n=5.pb");
  EXPECT_EQ(file_of("=5.pb"), "=5.pb");
}

TEST(ProfileArguments, AnOptionWrittenWithSpacesIsNotTakenForAFile) {
  EXPECT_EQ(verdict({"hz = 100"}), "0: write an option without spaces, as 'hz=100'");
  EXPECT_EQ(verdict({"f.pb", " clock=wall"}), "1: write an option without spaces, as 'clock=wall'");
  EXPECT_EQ(file_of("my n=5.pb"), "my n=5.pb");
}

TEST(ProfileArguments, AWrongKeyGetsTheChoicesAndTheNearest) {
  EXPECT_EQ(
      verdict({"f.pb", "thread=all"}),
      "1: unknown option 'thread'; expected hz, threads, clock, slower_than, locks, waits, timing, memory, "
      "timeline, label or size; "
      "did you mean "
      "'threads'?");
  EXPECT_THAT(verdict({"max_depth=9"}),
              HasSubstr("belongs in NEXUS_OPTIONS; an attribute takes hz, threads, "
                        "clock, slower_than, locks, waits, timing, memory, timeline, label or size"));
}

TEST(ProfileArguments, AContradictionIsBlamedOnTheOptionThatLoses) {
  EXPECT_THAT(verdict({"slower_than=1s", "hz=5", "timing=off"}), StartsWith("2: timing=off contradicts"));
  EXPECT_THAT(verdict({"clock=cpu", "waits=on"}), StartsWith("1: waits=on contradicts clock=cpu"));
  EXPECT_THAT(verdict({"locks=on", "clock=cpu"}), StartsWith("0: locks=on contradicts clock=cpu"));
}

TEST(ProfileArguments, TheFileMustBeAFile) {
  using std::string_view_literals::operator""sv;
  for (const std::string_view file : {""sv, "out/"sv, "a\0b"sv, "."sv, "out/.."sv}) {
    EXPECT_THAT(verdict({file}), HasSubstr("is not a file name"));
  }
}

TEST(TraceArguments, AreOneModeAtMost) {
  EXPECT_EQ(verdict({}, check_trace_arguments), "ok");
  EXPECT_EQ(verdict({"NoEmit"}, check_trace_arguments), "ok");
  EXPECT_THAT(verdict({"emitt"}, check_trace_arguments), HasSubstr("did you mean 'emit'?"));
  EXPECT_THAT(verdict({"emit", "none"}, check_trace_arguments), StartsWith("1: a trace takes its mode"));
}

TEST(Inputs, AreAPathOfNamesAndCalls) {
  for (const auto check : {check_profile_arguments, check_trace_arguments}) {
    EXPECT_EQ(verdict({"label=a", "label=a.b->c().é", "size=this->size()"}, check), "ok");
    for (const std::string_view wrong :
         {"label=", "label=1a", "label=.a", "label=*a", "size=a.", "label=a->", "label=a(1)", "label=a()()",
          "label=a .b", "label=a::b", "label = a"})
      EXPECT_NE(verdict({wrong}, check), "ok") << wrong;
    EXPECT_THAT(verdict({"label=a", "size=a", "label=a"}, check), StartsWith("2: 'label=a' is given twice"));
    EXPECT_THAT(verdict({"size=a", "size=b"}, check), StartsWith("1: a function has one size"));
  }
}

TEST(FilePattern, SplitsIntoPlaceholders) {
  using enum NamePiece::Kind;
  std::vector<std::pair<NamePiece::Kind, std::string_view>> pieces;
  for (std::string_view pattern = "a%p%h%%%q{RANK}.pb"; !pattern.empty();) {
    const NamePiece piece = next_name_piece(pattern);
    pieces.emplace_back(piece.kind, piece.text);
  }
  const decltype(pieces) expected = {{Literal, "a"}, {Pid, "%p"},        {Host, "%h"},
                                     {Literal, "%"}, {Variable, "RANK"}, {Literal, ".pb"}};
  EXPECT_EQ(pieces, expected);
}

TEST(FilePattern, RefusesUnknownPlaceholders) {
  for (const char* file : {"100%", "%d.pb", "%q.pb", "%q{}.pb", "%q{RANK.pb"}) {
    EXPECT_THAT(verdict({file}), HasSubstr("unknown placeholder"));
  }
}

}  // namespace
}  // namespace nexus::options
