#include "options/label_path.h"

#include "base/labels.h"

namespace nexus::options {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool is_in_name(char c) { return base::is_identifier_character(c) || (c & 0x80) != 0; }

}  // namespace

Input input_of(std::string_view argument) {
  if (take_prefix(argument, "label=")) return {Input::Kind::Label, argument};
  if (take_prefix(argument, "size=")) return {Input::Kind::Size, argument};
  return {};
}

bool take_step(std::string_view& path, bool is_first, PathStep& step) {
  std::string_view rest = path;
  step.follows_pointer = !is_first && take_prefix(rest, "->");
  if (!is_first && !step.follows_pointer && !take_prefix(rest, ".")) return false;
  step.name =
      base::take(rest, static_cast<size_t>(std::ranges::find_if_not(rest, is_in_name) - rest.begin()));
  if (step.name.empty() || base::is_digit(step.name[0])) return false;
  rest.remove_prefix(step.name.size());
  step.is_call = take_prefix(rest, "()");
  path = rest;
  return true;
}

bool check_path(std::string_view path, base::Message& error) {
  if (path.size() > base::kLongestLabel) {
    error << "the path is longer than " << base::kLongestLabel << " bytes";
    return false;
  }
  std::string_view rest = path;
  PathStep step;
  if (!take_step(rest, true, step)) {
    error << "'" << path << "' does not begin with the name of a parameter or a member";
    return false;
  }
  while (take_step(rest, false, step)) {
  }
  if (rest.empty()) return true;
  error << "'" << rest << "' cannot follow '" << base::take(path, path.size() - rest.size())
        << "'; a path goes on by .name, ->name and calls without arguments, and has no spaces";
  return false;
}

}  // namespace nexus::options
