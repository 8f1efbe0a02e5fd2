#include "base/strings.h"

#include <algorithm>
#include <charconv>
#include <memory>

#include "base/printable.h"

namespace nexus::base {
namespace {

bool is_continuation(char c) { return (static_cast<uint8_t>(c) & 0xc0) == 0x80; }

// Well-formed characters that end a line, turn the text around or are refused in XML.
bool is_disruptive(std::string_view character) {
  if (character.size() != 3) return false;
  const int code = (character[0] & 0x0f) << 12 | (character[1] & 0x3f) << 6 | (character[2] & 0x3f);
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfeff ||
         code >= 0xfffe;
}

std::string escape(std::string_view text, bool controls) {
  if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const bool kept_control = !controls && static_cast<uint8_t>(text[0]) < 0x80;
    const size_t length = kept_control ? 1 : printable_length(text);
    if (length != 0 && !(controls && is_disruptive(text.substr(0, length)))) {
      result += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      const auto byte = static_cast<uint8_t>(text[0]);
      result += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
      text.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace

std::string valid_utf8(std::string_view text) { return escape(text, false); }
std::string printable(std::string_view text) { return escape(text, true); }

size_t count_characters(std::string_view text) {
  return text.size() - static_cast<size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

std::string cut_to(std::string_view text, size_t characters) {
  if (count_characters(text) <= characters) return std::string(text);
  if (characters == 0) return {};
  size_t end = 0;
  for (size_t seen = 0;; ++end) {
    if (!is_continuation(text[end]) && ++seen == characters) break;
  }
  return std::string(text.substr(0, end)) + "…";
}

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  uint64_t number = 0;
  const char* end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, number);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

}  // namespace nexus::base
