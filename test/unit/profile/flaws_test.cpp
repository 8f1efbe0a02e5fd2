#include "profile/flaws.h"

#include <gtest/gtest.h>

#include "read_bytes.h"

namespace nexus::profile {
namespace {

Flaws flaws_in(std::string_view folded) { return flaws_of(read_valid(folded).profile, 0); }

TEST(Flaws, EachHasItsShareAndAStackCountsOnceInTheSum) {
  const Flaws flaws = flaws_in(
      "main;f 60\nmain;[unsampled] 20\nmain;[lost] 1\n[incomplete];g 5\n[incomplete];libz.so.1+0x1f40 10\n"
      "main;<unknown> 4\n");
  EXPECT_EQ(flaws.shares, (std::array{0.20, 0.01, 0.15, 0.14}));
  EXPECT_EQ(flaws.any, 0.40);
  EXPECT_EQ(flaws.notable(), (std::vector{Flaw::Unsampled, Flaw::Incomplete, Flaw::Unnamed, Flaw::Lost}));
}

TEST(Flaws, OnlyALeafIsUnnamed) { EXPECT_EQ(flaws_in("app+0x10;f 1\nmain;g 1\n").any, 0); }

TEST(Flaws, AnAddressWithoutLinesIsUnnamed) {
  Profile profile = read_valid("main;f 1\n").profile;
  profile.locations[profile.samples[0].locations[0]].lines.clear();
  EXPECT_EQ(flaws_of(profile, 0).share(Flaw::Unnamed), 1);
}

TEST(Flaws, AreNotableAboveTwoPercentTogether) {
  EXPECT_TRUE(flaws_in("main;f 980\nmain;[lost] 20\n").notable().empty());
  EXPECT_EQ(flaws_in("main;f 979\nmain;[lost] 11\n[incomplete];f 10\n").notable().size(), 2U);
  EXPECT_TRUE(flaws_in("main;[lost] 0\n").notable().empty());
}

}  // namespace
}  // namespace nexus::profile
