#include <absl/strings/str_format.h>
#include <gtest/gtest.h>

#include "base/strings.h"
#include "report/escape.h"
#include "report/short_name.h"
#include "report/table.h"
#include "report/units.h"

namespace nexus::report {
namespace {

const std::string kString = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";

TEST(ShortName, LeavesAShortOneAlone) {
  EXPECT_EQ(short_name("std::max<std::pair<int, int> >"), "std::max<std::pair<int, int> >");
}

TEST(ShortName, DropsTheDeepestArgumentsFirst) {
  EXPECT_EQ(short_name("Cache<" + kString + " >::find"), "Cache<std::basic_string<…>>::find");
  EXPECT_EQ(short_name("std::vector<" + kString + ", std::allocator<int> >::push_back"),
            "std::vector<…>::push_back");
}

TEST(ShortName, KnowsOperatorsFromBrackets) {
  const std::string name = kString + "::operator";
  for (const std::string symbol : {"<", "<<", "<=", "<=>", ">", ">>", ">>=", "->", "()"}) {
    EXPECT_EQ(short_name(name + symbol), "std::basic_string<…>::operator" + symbol);
  }
  EXPECT_EQ(short_name("std::operator<<<" + kString + ", " + kString + " >"), "std::operator<<<…>");
  EXPECT_EQ(short_name("std::operator<<" + kString + ", " + kString + " >"), "std::operator<<…>");
  EXPECT_EQ(short_name("my_operator<" + kString + ", " + kString + " >"), "my_operator<…>");
}

TEST(ShortName, CutsBetweenCharactersAndBeforeEscaping) {
  std::string accents;
  for (int i = 0; i < 500; ++i) accents += "é";
  EXPECT_EQ(short_name(accents), accents.substr(0, 2 * 159) + "…");
  EXPECT_TRUE(short_name(std::string(500, '\xff')).ends_with("\\xff…"));
}

TEST(Printable, SpellsOutWhatIsNotText) {
  EXPECT_EQ(base::printable("a\n\x1b\xc3(é\xed\xa0\x80"), "a\\x0a\\x1b\\xc3(é\\xed\\xa0\\x80");
  EXPECT_EQ(base::printable("\xe2\x80\xa8\xef\xbf\xbf"), "\\xe2\\x80\\xa8\\xef\\xbf\\xbf");
}

TEST(Escape, KeepsTextInsideItsPlace) {
  EXPECT_EQ(json_text([](auto& json) { json.value(base::printable("</a>\"\\\n")); }),
            R"("\u003c/a>\"\\\\x0a")");
  EXPECT_EQ(xml_text("<&>\"'"), "&lt;&amp;&gt;&quot;&#39;");
  EXPECT_EQ(markdown_code("a|b"), "`a\\|b`");
  EXPECT_EQ(markdown_code("`a``"), "``` `a`` ```");
}

TEST(Table, LinesUpWideCharacters) {
  EXPECT_EQ(to_markdown({{"name", "n"}, {"名前", "1"}}, 1), "| name | n |\n|------|--:|\n| 名前 | 1 |\n");
}

TEST(Units, RoundAsPrintfDoes) {
  for (uint64_t ms = 1'000; ms < 20'000; ++ms)
    ASSERT_EQ(format_duration(ms * 1'000'000), absl::StrFormat("%.2fs", static_cast<double>(ms) / 1e3));
}

TEST(Units, SuitTheSizeOfTheValue) {
  EXPECT_EQ(format_value(999, "nanoseconds"), "999ns");
  EXPECT_EQ(format_value(-1'250'000, "microseconds"), "-1.25s");
  EXPECT_EQ(format_value(3 << 20, "bytes"), "3.00MiB");
  EXPECT_EQ(format_value(-1'234'567, "cycles"), "-1,234,567");
}

}  // namespace
}  // namespace nexus::report
