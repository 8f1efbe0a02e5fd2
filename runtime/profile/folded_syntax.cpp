#include "profile/folded_syntax.h"

#include <absl/strings/str_replace.h>

#include "base/strings.h"

namespace nexus::profile {
namespace {

constexpr char kSemicolon[] = "\\x3b";
constexpr char kSpace[] = "\\x20";
constexpr char kColon[] = "\\x3a";
constexpr char kHash[] = "\\x23";
constexpr char kEquals[] = "\\x3d";

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

std::string to_folded_name(std::string_view name) {
  std::string text = absl::StrReplaceAll(base::printable(name), {{";", kSemicolon}});
  if (text.ends_with(' ')) text.replace(text.size() - 1, 1, kSpace);
  if (text.starts_with(' ')) text.replace(0, 1, kSpace);
  return text;
}

std::string from_folded_name(std::string_view text) {
  std::string name(text);
  if (!contains(text, "\\x")) return name;
  return absl::StrReplaceAll(name,
                             {{kSemicolon, ";"}, {kSpace, " "}, {kColon, ":"}, {kHash, "#"}, {kEquals, "="}});
}

bool looks_like_prose(std::string_view stack) {
  if (stack.starts_with('#') || contains(stack, "; ")) return true;
  if (contains(stack, ";")) return false;
  if (stack.ends_with(':') || stack.ends_with('=') || contains(stack, ": ")) return true;
  const bool bracketed = stack.starts_with('[') && stack.find(']') == stack.size() - 1;
  const bool like_code = bracketed || stack.ends_with(')') || stack.ends_with('>') || contains(stack, "::") ||
                         stack.starts_with("operator ");
  return !like_code && contains(stack, " ");
}

std::string unlike_prose(std::string stack) {
  if (!looks_like_prose(stack)) return stack;
  if (stack.starts_with('#')) stack.replace(0, 1, kHash);
  if (stack.ends_with(':')) stack.replace(stack.size() - 1, 1, kColon);
  if (stack.ends_with('=')) stack.replace(stack.size() - 1, 1, kEquals);
  return looks_like_prose(stack) ? absl::StrReplaceAll(stack, {{" ", kSpace}}) : stack;
}

}  // namespace nexus::profile
