// What the source half of the plugin decides, and the IR half or the rewriter carries out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

// One scope around one function.
struct Point {
  Kind kind = Kind::Trace;
  std::string name;          // the function's qualified name
  std::string default_file;  // profile points only
  std::vector<std::string> arguments;
  bool from_glob = false;
  std::string source{};  // the file that defines a profiled function which is local to it
};

}  // namespace nexus::plugin
