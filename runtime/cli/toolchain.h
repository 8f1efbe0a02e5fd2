// The files that a build with Nexus needs. They are found from where this program is, so a prefix can be moved.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

namespace nexus::cli {

struct Compiler {
  std::string path;  // of clang++
  int major = 0;
};

// The prefix is the folder above bin/.
std::string install_prefix();
std::string runtime_library();
std::string plugin_for(int clang_major);
// The Clang majors that have a plugin here, the default first.
std::vector<int> plugin_majors();

// The major version of the Clang that `command` runs; 0 if it is another compiler or cannot be run.
int clang_major_of(const std::string& command);

// $CXX if it is a Clang, else a Clang that has a plugin here. If $CXX, or the only Clang on the PATH, has none,
// the error names both versions.
absl::StatusOr<Compiler> matching_compiler();

std::vector<std::string> compile_flags(int clang_major, bool counts_work = false);
std::vector<std::string> link_flags();

}  // namespace nexus::cli
