#include "profile/namesakes.h"

#include <gmock/gmock.h>

namespace nexus::profile {
namespace {

using testing::ElementsAre;

struct Code {
  std::string binary;
  Function function;
  int64_t line = 5;
};

std::vector<std::string> suffixes_of(const std::vector<Code>& all) {
  Profile profile;
  for (const Code& code : all) {
    auto mapping = std::ranges::find(profile.mappings, code.binary, &Mapping::file);
    if (mapping == profile.mappings.end()) {
      mapping = profile.mappings.emplace(mapping);
      mapping->file = code.binary;
    }
    const auto function = static_cast<uint32_t>(profile.functions.size());
    profile.functions.push_back(code.function);
    profile.locations.push_back(
        {static_cast<uint32_t>(mapping - profile.mappings.begin()), 0, {{function, code.line}}});
  }
  return suffixes_for_namesakes(profile);
}

TEST(Namesakes, OverloadsShowTheirParameters) {
  EXPECT_THAT(suffixes_of({{"app", {"A::f", "_ZN1A1fEi", "a.cpp", 1}},
                           {"app", {"A::f", "_ZNK1A1fEi.cold", "a.cpp", 2}},
                           {"app", {"A::f", "A::f(char)", "a.cpp", 3}}}),
              ElementsAre("(int)", "(int) const", "(char)"));
}

TEST(Namesakes, TheVariantsAndPartsOfAFunctionAreOne) {
  EXPECT_THAT(suffixes_of({{"app", {"A::A", "_ZN1AC1Ev", "a.cpp", 1}},
                           {"app", {"A::A", "_ZN1AC2Ev", "./a.cpp", 1}},
                           {"app", {"yyparse", "yyparse", "parser.c", 90}},
                           {"app", {"yyparse", "yyparse", "parser.y", 0}},
                           {"app", {"min", "min", "/src/one/../util.h", 7}},
                           {"app", {"min", "min", "/link/util.h", 7}}}),
              testing::Each(""));
}

TEST(Namesakes, StaticFunctionsShowAsMuchOfTheirPathsAsBuildsShare) {
  EXPECT_THAT(suffixes_of({{"old", {"run", "run", "/old/x/util.c", 1}},
                           {"old", {"run", "run", "/old/y/util.c", 1}},
                           {"new", {"run", "run", "/new/x/util.c", 4}}}),
              ElementsAre(" (x/util.c)", " (y/util.c)", " (x/util.c)"));
}

TEST(Namesakes, AFunctionThatChangedBetweenBuildsIsOne) {
  EXPECT_THAT(
      suffixes_of({{"old", {"f", "_ZL1fi", "/old/a.cpp", 1}}, {"new", {"f", "_ZL1fl", "/new/b.cpp", 9}}}),
      testing::Each(""));
}

TEST(Namesakes, FunctionsOfTwoLibrariesAreTwo) {
  EXPECT_THAT(
      suffixes_of({{"liba.so.1", {"init", "init", "a.c", 1}}, {"libb.so", {"init", "init", "b.c", 1}}}),
      ElementsAre(" (a.c)", " (b.c)"));
}

TEST(Namesakes, TheSharedNameIsWhatComesBeforeTheSuffix) {
  for (const std::string name :
       {"run", "A::operator()", "f(int)::$_0::operator()", "(anonymous namespace)::g"}) {
    for (const char* suffix : {"", "(int (*)(char)) const", " (a/b.cpp)", "(long) (b.cpp)"})
      EXPECT_EQ(without_suffix(name + suffix), name);
  }
}

TEST(Namesakes, ASymbolThatCouldGrowWithoutBoundIsNotDemangled) {
  std::string symbol = "_Z1f1AIiE";
  for (const char earlier : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    symbol += std::string("S_IS") + earlier + "_S" + earlier + "_E";
  EXPECT_EQ(parameters_of({"f", symbol, "/src/a.cpp", 12}), " (a.cpp:12)");
}

}  // namespace
}  // namespace nexus::profile
