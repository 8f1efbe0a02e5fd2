// Names come from users and other tools, and may hold any bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

namespace nexus::base {

// `text` with each byte that is not part of a UTF-8 character spelled \xNN.
std::string valid_utf8(std::string_view text);
// The same, and so are the characters that would steer a terminal, end a line or be refused in XML.
std::string printable(std::string_view text);

size_t count_characters(std::string_view text);
// At most `characters` characters, the last being an ellipsis if any are missing.
std::string cut_to(std::string_view text, size_t characters);

// Decimal digits and nothing else.
std::optional<uint64_t> parse_unsigned(std::string_view text);

}  // namespace nexus::base
