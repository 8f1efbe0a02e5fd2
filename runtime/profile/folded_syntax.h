// What the reader and the writer of folded stacks agree on. A line is "root;caller;leaf COUNT".
#pragma once

#include <string>
#include <string_view>

namespace nexus::profile {

// The format has no escapes of its own. A semicolon in a name is written \x3b, and a space that a reader would
// drop, \x20.
std::string to_folded_name(std::string_view name);
std::string from_folded_name(std::string_view text);

// Whether the text before a line's count could as well be a message of the program: "Items processed: 42".
bool looks_like_prose(std::string_view stack);
// Escapes as much of `stack` as it takes for it not to look like a message.
std::string unlike_prose(std::string stack);

}  // namespace nexus::profile
