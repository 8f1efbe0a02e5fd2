// The arguments label=PATH and size=PATH. A PATH is a name, and then steps such as .name, ->name and .name().
#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.h"

namespace nexus::options {

// An argument that names one of the function's inputs.
struct Input {
  enum class Kind : uint8_t { None, Label, Size };
  Kind kind = Kind::None;
  std::string_view path;

  explicit operator bool() const { return kind != Kind::None; }
};
Input input_of(std::string_view argument);

struct PathStep {
  std::string_view name;
  bool follows_pointer = false;  // it comes after ->
  bool is_call = false;
};
// Removes the first step from `path`. Returns false, and leaves `path` alone, if it does not begin with one.
bool take_step(std::string_view& path, bool is_first, PathStep& step);

// Checks the syntax alone. On failure `error` gets the cause.
bool check_path(std::string_view path, base::Message& error);

}  // namespace nexus::options
