// The arguments of the two attributes. The plugin checks them at compile time; the probe reads them at run time.
#pragma once

#include <span>
#include <string_view>

#include "options/settings.h"

namespace nexus::options {

struct ArgumentError {
  size_t index = 0;  // of the argument at fault
  base::Message message;
};

// Reads argument number `index` of a profile attribute into `file` or `settings`.
bool read_profile_argument(size_t index, std::string_view argument, std::string_view& file,
                           Settings& settings, base::Message& error);
bool read_trace_argument(size_t index, std::string_view argument, Settings& settings, base::Message& error);

// Everything that can be known at compile time, contradictions included.
bool check_profile_arguments(std::span<const std::string_view> arguments, ArgumentError& error);
bool check_trace_arguments(std::span<const std::string_view> arguments, ArgumentError& error);

// One piece of a file name: literal text, or a placeholder with its variable as the text.
struct NamePiece {
  enum class Kind : uint8_t { Literal, Pid, Host, Variable, Invalid } kind;
  std::string_view text;
};
// Removes the first piece from `pattern`, which is not empty.
NamePiece next_name_piece(std::string_view& pattern);
bool check_file_pattern(std::string_view pattern, base::Message& error);

}  // namespace nexus::options
