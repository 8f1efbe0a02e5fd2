// From the arguments of `nexus run` to a program that will be profiled.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <vector>

#include "cli/linkage.h"

namespace nexus::cli {

struct RunTarget {
  std::string title;
  std::vector<std::vector<std::string>> compile_commands;  // none for a built program
  std::string path;
  std::vector<std::string> arguments;  // the first is its name
};

// `words` are sources and flags, or a program. A program from sources is to be built in `folder`.
absl::StatusOr<RunTarget> choose_target(const std::vector<std::string>& words, const std::string& folder,
                                        bool counts_work);

// What the built program needs in its environment to profile all of itself, if no function of it is annotated
// or `is_whole` asks for that.
std::map<std::string, std::string> variables_for(const RunTarget& target, const Linkage& linkage,
                                                 bool is_whole);

}  // namespace nexus::cli
