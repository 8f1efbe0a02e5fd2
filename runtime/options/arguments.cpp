#include "options/arguments.h"

#include "base/labels.h"
#include "base/text.h"
#include "options/label_path.h"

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
  const bool is_key =
      key == "label" || key == "size" || std::ranges::count(descriptions(), key, &Description::key) != 0;
  if (equals == std::string_view::npos || !is_key) return false;
  error << "write an option without spaces, as '" << key << '='
        << base::take(base::trim(base::drop(argument, equals + 1)), 60) << "'";
  return true;
}

bool read_input(const Input& input, base::Message& error) {
  base::Message cause;
  if (check_path(input.path, cause)) return true;
  error << (input.kind == Input::Kind::Label ? "label: " : "size: ") << cause.view();
  return false;
}

// Checks the input at `error.index` against those before it.
bool check_repeated_input(std::span<const std::string_view> arguments, ArgumentError& error) {
  const Input input = input_of(arguments[error.index]);
  if (!input) return true;
  size_t of_its_kind = 1;
  for (const std::string_view earlier : arguments.first(error.index)) {
    of_its_kind += input_of(earlier).kind == input.kind ? 1 : 0;
    if (earlier != arguments[error.index]) continue;
    error.message << "'" << earlier << "' is given twice";
    return false;
  }
  if (input.kind == Input::Kind::Size && of_its_kind > 1) error.message << "a function has one size at most";
  if (of_its_kind > base::kMostLabelKeys)
    error.message << "a function has " << base::kMostLabelKeys << " labels at most";
  return error.message.empty();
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
  if (const Input input = input_of(argument)) return read_input(input, error);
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
  if (const Input input = input_of(argument)) return read_input(input, error);
  if (index == 0) return settings.set("trace", argument, Reach::Function, error);
  error << "a trace takes its mode (timestamp, emit or none), and after that only label=PATH and size=PATH";
  return false;
}

bool check_profile_arguments(std::span<const std::string_view> arguments, ArgumentError& error) {
  Settings settings;
  std::string_view file;
  for (error.index = 0; error.index < arguments.size(); ++error.index) {
    if (!read_profile_argument(error.index, arguments[error.index], file, settings, error.message) ||
        !check_repeated_input(arguments, error))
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
    if (!read_trace_argument(error.index, arguments[error.index], settings, error.message) ||
        !check_repeated_input(arguments, error))
      return false;
  }
  return true;
}

}  // namespace nexus::options
