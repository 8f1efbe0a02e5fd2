// What the source half of the plugin decides, and the IR half or the rewriter carries out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "options/label_path.h"
#include "options/values.h"

namespace nexus::plugin {

enum class Kind : uint8_t { Profile, Trace };

// From the outer scope to the inner: a first profiled call waits for its file only if no other scope is open.
inline constexpr Kind kKinds[] = {Kind::Profile, Kind::Trace};

constexpr const char* name_of(Kind kind) { return kind == Kind::Profile ? "profile" : "trace"; }

// `arguments` are those of a trace attribute, and have been checked.
inline options::TraceMode trace_mode_of(const std::vector<std::string>& arguments) {
  options::TraceMode mode = options::TraceMode::Timestamp;
  base::Message ignored;
  if (!arguments.empty()) options::parse(arguments.front(), mode, ignored);
  return mode;
}

// Whether any is label= or size=.
inline bool has_inputs(const std::vector<std::string>& arguments) {
  return std::ranges::any_of(arguments,
                             [](const std::string& argument) { return bool{options::input_of(argument)}; });
}

// A function in the module that reads the value of one label= or size=.
struct Reader {
  std::string symbol;
  std::optional<unsigned> parameter;  // at which its path starts; none for *this
};

// One scope around one function.
struct Point {
  Kind kind = Kind::Trace;
  std::string name;          // the function's qualified name
  std::string default_file;  // profile points only
  std::vector<std::string> arguments;
  bool from_glob = false;
  std::string source{};           // the file that defines a profiled function which is local to it
  bool is_named_exactly = false;  // its glob has no wildcard
  std::vector<Reader> readers{};
};

}  // namespace nexus::plugin
