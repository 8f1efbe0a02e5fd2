#pragma once

#include <span>
#include <string_view>

#include "base/text.h"

namespace nexus::options {

// The candidate that the fewest edits turn `word` into. `candidates` is not empty.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

// Appends "a, b or c".
void append_list(base::Message& message, std::span<const std::string_view> candidates);

// Appends "; expected a, b or c; did you mean 'b'?".
void append_choices(base::Message& message, std::string_view word,
                    std::span<const std::string_view> candidates);

}  // namespace nexus::options
