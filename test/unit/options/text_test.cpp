#include "base/text.h"
#include "base/units.h"

#include <gtest/gtest.h>

#include <string>

#include "base/printable.h"

namespace nexus::options {
namespace {

std::string printable(std::string_view name) {
  std::string text;
  base::for_each_printable(name, [&](std::string_view piece) { text += piece; });
  return text;
}

TEST(Text, CutsWhatDoesNotFitAndSaysSo) {
  base::Text<6> text;
  text << "ab" << 123;
  EXPECT_FALSE(text.was_cut());
  text << 'c';
  EXPECT_TRUE(text.was_cut());
  EXPECT_STREQ(text.c_str(), "ab123");
}

TEST(Text, WritesNumbersOfAnySizeAndSign) {
  base::Text<100> text;
  text << 0 << ' ' << UINT64_MAX << ' ' << -7 << ' ' << INT64_MIN << ' ';
  EXPECT_EQ(text.padded(42, 9).view(), "0 18446744073709551615 -7 -9223372036854775808 000000042");
}

TEST(Text, DurationsChangeUnitAtEachThousand) {
  const std::pair<uint64_t, const char*> cases[] = {{0, "0ns"},
                                                    {999, "999ns"},
                                                    {1'000, "1.000us"},
                                                    {999'999, "999.999us"},
                                                    {1'000'000, "1.000ms"},
                                                    {999'999'999, "999.999ms"},
                                                    {1'000'000'000, "1.000s"},
                                                    {3'600'050'000'000, "3600.050s"}};
  for (const auto& [ns, expected] : cases) {
    base::Text<32> text;
    base::append_duration(text, ns);
    EXPECT_EQ(text.view(), expected);
  }
}

TEST(Printable, KeepsUtf8) {
  EXPECT_EQ(printable("operator<< \\ größe 名前 🦊"), "operator<< \\ größe 名前 🦊");
}

TEST(Printable, EscapesControlsAndBrokenCharacters) {
  EXPECT_EQ(printable(std::string_view("\0\n\x1b\x7f\xc2\x9b", 6)), R"(\x00\x0a\x1b\x7f\xc2\x9b)");
  EXPECT_EQ(printable("\xc0\xaf\xe0\x80\xaf"), R"(\xc0\xaf\xe0\x80\xaf)") << "overlong";
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)") << "a surrogate";
  EXPECT_EQ(printable("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)") << "beyond Unicode";
  EXPECT_EQ(printable("\xe2\x82z\xe2\x82"), R"(\xe2\x82z\xe2\x82)") << "cut short";
}

}  // namespace
}  // namespace nexus::options
