#include "options/glob.h"

#include <gtest/gtest.h>

#include <string>

namespace nexus::options {
namespace {

TEST(Glob, MatchesTheWholeName) {
  EXPECT_TRUE(glob_matches("db::query", "db::query"));
  EXPECT_FALSE(glob_matches("query", "db::query"));
  EXPECT_FALSE(glob_matches("db", "db::query"));
  EXPECT_FALSE(glob_matches("", "f"));
}

TEST(Glob, StarCrossesNamespacesAndMayBeEmpty) {
  EXPECT_TRUE(glob_matches("db::*", "db::Table::scan"));
  EXPECT_TRUE(glob_matches("*::scan", "db::scan::scan"));
  EXPECT_TRUE(glob_matches("*scan**", "scan"));
  EXPECT_FALSE(glob_matches("*::scan", "db::scan2"));
}

TEST(Glob, QuestionMarkIsOneCharacterOfAnyWidth) {
  EXPECT_TRUE(glob_matches("gr??e", "größe"));
  EXPECT_FALSE(glob_matches("gr????e", "größe"));
  EXPECT_FALSE(glob_matches("f?", "f"));
}

TEST(Glob, NothingElseIsSpecial) {
  EXPECT_TRUE(glob_matches("V::operator[]", "V::operator[]"));
  EXPECT_FALSE(glob_matches("[ab]", "a"));
  EXPECT_FALSE(glob_matches("a.c", "abc"));
}

TEST(Glob, BackslashEscapes) {
  EXPECT_TRUE(glob_matches(R"(*::operator\*)", "V::operator*"));
  EXPECT_FALSE(glob_matches(R"(*::operator\*)", "V::operator+"));
  EXPECT_TRUE(glob_matches(R"(a\\*)", R"(a\b)"));
  EXPECT_TRUE(glob_matches(R"(a\)", R"(a\)"));
}

TEST(Glob, OnlyUnescapedWildcardsCount) {
  EXPECT_TRUE(has_wildcard("f?"));
  EXPECT_TRUE(has_wildcard(R"(a\\*)"));
  EXPECT_FALSE(has_wildcard(R"(operator\*)"));
}

// A matcher that backtracks into every star would never finish this.
TEST(Glob, ManyStarsDoNotExplode) {
  std::string pattern;
  for (int i = 0; i < 200; ++i) pattern += "*a";
  EXPECT_FALSE(glob_matches(pattern + "b", std::string(10'000, 'a')));
}

}  // namespace
}  // namespace nexus::options
