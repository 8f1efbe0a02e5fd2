#include "profile/text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <memory>

namespace nexus::profile {
namespace {

bool is_continuation(char c) { return (static_cast<uint8_t>(c) & 0xc0) == 0x80; }

// The length of the character that `text` starts with, or 0 if it is malformed.
size_t decode(std::string_view text, char32_t& character) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  character = lead & (0x7fU >> length);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  for (size_t i = 1; i < length; ++i) {
    if (!is_continuation(text[i])) return 0;
    character = character << 6 | (static_cast<uint8_t>(text[i]) & 0x3fU);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = character >= 0xd800 && character <= 0xdfff;
  return character < kSmallest[length] || character > 0x10ffff || surrogate ? 0 : length;
}

bool is_control(char32_t c) {
  const bool line_or_direction = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || line_or_direction || c == 0xfeff || c == 0xfffe ||
         c == 0xffff;
}

std::string escape(std::string_view text, bool controls) {
  if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    char32_t character = 0;
    const size_t length = decode(text, character);
    if (length != 0 && !(controls && is_control(character))) {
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

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  uint64_t number = 0;
  const char* end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, number);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

}  // namespace nexus::profile
