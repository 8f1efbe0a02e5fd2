// Names as they are shown: one line of valid UTF-8, whatever bytes they hold. It needs libc alone, and is safe in
// signal handlers.
#pragma once

#include <string_view>

#include "base/text.h"

namespace nexus::base {

struct Character {
  uint32_t code = 0;
  size_t length = 0;  // in bytes
};

// The UTF-8 character that `text` starts with. Its length is 0 if there is none. `text` is not empty.
constexpr Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead >= 0xF8 || text.size() < length) return {};
  uint32_t code = lead & (0x7FU >> length);
  for (const char c : drop(take(text, length), 1)) {
    if ((c & 0xC0) != 0x80) return {};
    code = (code << 6) | (c & 0x3F);
  }
  // Below these a character is overlong, or one of the C1 controls.
  const uint32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least && code <= 0x10FFFF && !is_surrogate ? Character{code, length} : Character{};
}

// Whether a character would steer a terminal, end a line, turn the text around or be refused in XML.
constexpr bool is_control(uint32_t code) {
  return code < ' ' || code == 0x7F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

// The length of the printable character that `text` starts with, or 0. `text` is not empty.
constexpr size_t printable_length(std::string_view text) {
  const Character first = first_character(text);
  return is_control(first.code) ? 0 : first.length;
}

// Hands `name` to `append` in pieces, with \xNN for control characters and for bytes that are not UTF-8. Another
// `kept_length` lets other characters through.
template <class Append>
void for_each_printable(std::string_view name, Append append,
                        size_t (*kept_length)(std::string_view) = printable_length) {
  constexpr std::string_view kHex = "0123456789abcdef";
  while (!name.empty()) {
    const size_t length = kept_length(name);
    const auto byte = static_cast<unsigned char>(name[0]);
    const char escaped[] = {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    append(length != 0 ? take(name, length) : std::string_view(escaped, sizeof escaped));
    name = drop(name, std::max<size_t>(length, 1));
  }
}

}  // namespace nexus::base
