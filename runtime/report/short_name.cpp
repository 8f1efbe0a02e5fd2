#include "report/short_name.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <optional>

#include "base/strings.h"

namespace nexus::report {
namespace {

constexpr size_t kComfortable = 48;
constexpr size_t kLongest = 160;
constexpr int kDeepestKept = 2;

// How many characters from `at` on look like brackets but belong to an operator.
size_t operator_length(std::string_view name, size_t at) {
  const std::string_view before = name.substr(0, at);
  const std::string_view rest = name.substr(at);
  if (rest.starts_with("->")) return 2;
  constexpr std::string_view kKeyword = "operator";
  if (!before.ends_with(kKeyword)) return 0;
  const char preceding = at > kKeyword.size() ? name[at - kKeyword.size() - 1] : ' ';
  if (absl::ascii_isalnum(preceding) || preceding == '_') return 0;
  // "operator<<int>" is operator< for int.
  if (rest.starts_with("<<") && rest.size() > 2 && absl::ascii_isalpha(rest[2])) return 1;
  for (const std::string_view symbol : {"<=>", "<<", ">>", "<", ">"}) {
    if (rest.starts_with(symbol)) return symbol.size();
  }
  return 0;
}

// Keeps `kept` levels of arguments. Absent if the brackets do not match, as in a name that is not C++.
std::optional<std::string> without_arguments(std::string_view name, int kept) {
  std::string result;
  int depth = 0;
  for (size_t at = 0; at < name.size();) {
    const size_t length = operator_length(name, at);
    const std::string_view token = name.substr(at, length == 0 ? 1 : length);
    at += token.size();
    if (length == 0 && token == ">" && --depth < 0) return std::nullopt;
    if (depth <= kept) result += token;
    if (length == 0 && token == "<" && depth++ == kept) result += "…";
  }
  if (depth != 0) return std::nullopt;
  return result;
}

}  // namespace

std::string short_name(std::string_view name) {
  std::string text = absl::StrReplaceAll(std::string(name), {{"[abi:cxx11]", ""}});
  if (text.size() > kComfortable) {
    const std::string plain = absl::StrReplaceAll(
        text,
        {{"std::__cxx11::", "std::"}, {"std::__1::", "std::"}, {"(anonymous namespace)::", ""}, {" >", ">"}});
    text = plain;
    for (int kept = kDeepestKept; kept >= 0 && base::count_characters(text) > kComfortable; --kept) {
      // A name that is all brackets would lose everything.
      if (!plain.starts_with('<')) text = without_arguments(plain, kept).value_or(plain);
    }
  }
  return base::printable(base::cut_to(text, kLongest).substr(0, 4 * kLongest));
}

}  // namespace nexus::report
