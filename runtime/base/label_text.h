// A label as a text trace has it. It needs libc alone, and is safe in signal handlers.
#pragma once

#include <string_view>

#include "base/printable.h"

namespace nexus::base {

// In a line, this comes between a function's name and its labels. No printable name has one.
constexpr char kBeforeLabels = '\t';

// These hand `key=12` and `key="text"` to `append`, in pieces. A quote in the text is \x22.
template <class Append>
void append_label(std::string_view key, int64_t number, Append append) {
  Text<24> digits;
  append(key);
  append((digits << '=' << number).view());
}

template <class Append>
void append_label(std::string_view key, std::string_view text, Append append) {
  append(key);
  append("=\"");
  for_each_printable(text, append,
                     [](std::string_view rest) { return rest[0] == '"' ? 0 : printable_length(rest); });
  append("\"");
}

}  // namespace nexus::base
