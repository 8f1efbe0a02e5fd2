#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collector/symbols/debuginfod.h"
#include "collector/symbols/frame.h"
#include "collector/symbols/module_names.h"
#include "collector/symbols/perf_map.h"

namespace nexus::collector {

// Names addresses, and remembers the answers.
class Symbolizer {
 public:
  explicit Symbolizer(uint32_t pid);

  // The innermost inlined function first. Empty for generated code that has no name yet, and outside any code.
  const std::vector<SourceLine>& lines_at(const Frame& frame);
  // To be called before a run of lookups. It takes in new names of generated code, and new debug files.
  void refresh();
  // Grows whenever addresses of binaries may have better names than lines_at has given.
  [[nodiscard]] size_t revision() const { return revision_; }
  [[nodiscard]] const Debuginfod& debuginfod() const { return debuginfod_; }

  // Tells the symbol of the function around `frame`, for when its binary is stripped.
  void suggest(const Frame& frame, const std::string& symbol);
  // A function that has a name and no code.
  const profile::Function* named(const std::string& name, const std::string& symbol = {});
  // How many addresses of binaries have been looked up.
  [[nodiscard]] size_t lookups() const { return lookups_; }

 private:
  ModuleNames& module_of(const Binary& binary);

  PerfMap generated_;
  Debuginfod debuginfod_;
  FunctionPool functions_;
  absl::flat_hash_map<const Binary*, std::unique_ptr<ModuleNames>> modules_;
  absl::flat_hash_map<const Binary*, absl::flat_hash_map<uint64_t, std::string>> suggestions_;
  absl::node_hash_map<Frame, std::vector<SourceLine>> lines_;
  std::vector<SourceLine> generated_lines_;
  const Binary* found_unchanged_ = nullptr;
  size_t lookups_ = 0;
  size_t arrivals_ = 0;
  size_t revision_ = 0;
};

}  // namespace nexus::collector
