#include "options/arguments.h"

#include "base/text.h"

namespace nexus::options {
namespace {

// The length of `identifier` in "identifier=...", else 0.
size_t key_length(std::string_view argument) {
  size_t length = 0;
  while (length < argument.size() && base::is_identifier_character(argument[length])) ++length;
  const bool is_option = length < argument.size() && argument[length] == '=' && !base::is_digit(argument[0]);
  return is_option ? length : 0;
}

// "hz = 100" is an option gone wrong, and must not become a file of that name.
bool refuse_spaced_option(std::string_view argument, base::Message& error) {
  const size_t equals = argument.find('=');
  const std::string_view key = base::trim(base::take(argument, equals));
  if (equals == std::string_view::npos || std::ranges::count(descriptions(), key, &Description::key) == 0)
    return false;
  error << "write an option without spaces, as '" << key << '='
        << base::take(base::trim(base::drop(argument, equals + 1)), 60) << "'";
  return true;
}

}  // namespace

NamePiece next_name_piece(std::string_view& pattern) {
  using Kind = NamePiece::Kind;
  NamePiece piece{Kind::Invalid, base::take(pattern, 2)};
  size_t length = 2;
  if (pattern[0] != '%') {
    length = pattern.find('%');
    piece = {Kind::Literal, base::take(pattern, length)};
  } else if (pattern.starts_with("%%")) {
    piece = {Kind::Literal, "%"};
  } else if (pattern.starts_with("%p")) {
    piece.kind = Kind::Pid;
  } else if (pattern.starts_with("%h")) {
    piece.kind = Kind::Host;
  } else if (const size_t close = pattern.find('}');
             pattern.starts_with("%q{") && close != std::string_view::npos && close > 3) {
    length = close + 1;
    piece = {Kind::Variable, base::drop(base::take(pattern, close), 3)};
  }
  pattern = base::drop(pattern, length);
  return piece;
}

bool check_file_pattern(std::string_view pattern, base::Message& error) {
  const std::string_view last = base::file_name(pattern);
  if (last.empty() || last == "." || last == ".." || pattern.find('\0') != std::string_view::npos) {
    error << "'" << base::take(pattern, std::min<size_t>(pattern.find('\0'), 100)) << "' is not a file name";
    return false;
  }
  while (!pattern.empty()) {
    const NamePiece piece = next_name_piece(pattern);
    if (piece.kind != NamePiece::Kind::Invalid) continue;
    error << "unknown placeholder '" << piece.text << "' in the file name; expected %p, %h, %q{VAR} or %%";
    return false;
  }
  return true;
}

bool read_profile_argument(size_t index, std::string_view argument, std::string_view& file,
                           Settings& settings, base::Message& error) {
  if (const size_t length = key_length(argument); length != 0) {
    return settings.set(base::take(argument, length), base::drop(argument, length + 1), Reach::Attribute,
                        error);
  }
  if (refuse_spaced_option(argument, error)) return false;
  if (index != 0) {
    error << "'" << base::take(argument, 100)
          << "' is not key=value; only the first argument may be a file name";
    return false;
  }
  if (!check_file_pattern(argument, error)) return false;
  file = argument;
  return true;
}

bool read_trace_argument(size_t index, std::string_view argument, Settings& settings, base::Message& error) {
  if (index == 0) return settings.set("trace", argument, Reach::Function, error);
  error << "a trace takes one argument at most, its mode: timestamp, emit or none";
  return false;
}

bool check_profile_arguments(std::span<const std::string_view> arguments, ArgumentError& error) {
  Settings settings;
  std::string_view file;
  for (error.index = 0; error.index < arguments.size(); ++error.index) {
    if (!read_profile_argument(error.index, arguments[error.index], file, settings, error.message))
      return false;
  }
  Key loser{};
  if (settings.settle(loser, error.message)) return true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (base::take(arguments[i], key_length(arguments[i])) ==
        descriptions()[static_cast<size_t>(loser)].key) {
      error.index = i;
    }
  }
  return false;
}

bool check_trace_arguments(std::span<const std::string_view> arguments, ArgumentError& error) {
  Settings settings;
  for (error.index = 0; error.index < arguments.size(); ++error.index) {
    if (!read_trace_argument(error.index, arguments[error.index], settings, error.message)) return false;
  }
  return true;
}

}  // namespace nexus::options
