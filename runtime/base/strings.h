// Names come from users and other tools, and may hold any bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

namespace nexus::base {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// `text` with each byte that is not part of a UTF-8 character spelled \xNN.
std::string valid_utf8(std::string_view text);
// `text` with control characters spelled so too, which makes it safe on one line of a terminal or of XML.
std::string printable(std::string_view text);

// How many columns of a terminal printable text takes. A Chinese character takes two, and an accent none.
size_t column_width(std::string_view text);
size_t count_characters(std::string_view text);
// At most `characters` characters, the last being an ellipsis if any are missing.
std::string cut_to(std::string_view text, size_t characters);

// Absent unless `text` is decimal digits and nothing else, and the number fits.
std::optional<uint64_t> parse_unsigned(std::string_view text);

}  // namespace nexus::base
