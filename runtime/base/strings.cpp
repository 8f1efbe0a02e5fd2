#include "base/strings.h"

#include <llvm/Support/Unicode.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "base/printable.h"

namespace nexus::base {
namespace {

bool is_continuation(char c) { return (static_cast<uint8_t>(c) & 0xc0) == 0x80; }

std::string escape(std::string_view text, size_t (*kept_length)(std::string_view)) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string result;
  for_each_printable(text, [&](std::string_view piece) { result += piece; }, kept_length);
  return result;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return escape(text, [](std::string_view rest) { return first_character(rest).length; });
}

std::string printable(std::string_view text) { return escape(text, printable_length); }

size_t column_width(std::string_view text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  // LLVM gives no width to text with a character that its tables lack.
  return width >= 0 ? static_cast<size_t>(width) : count_characters(text);
}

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
